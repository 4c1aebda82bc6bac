/* A file does not say that a number counts a list, or that two lists share one length. But where that holds
 * in all three versions and not in the result, the game would refuse the result or misread it. */
#include <inttypes.h>

#include "base/error.h"
#include "document/merge/merge_values.h"
#include "package/tree/baseline.h"

enum {
    IN_RESULT = CRN_SIDE_COUNT
};

/* What a property holds in each version and in the result: a number, or a list's length. */
typedef struct amounts {
    uint64_t of[CRN_SIDE_COUNT + 1];
    bool are_known;
} amounts;

typedef struct length_check {
    crn_merger *merger;
    const crn_shape *shape;
    const crn_type *type;
    crn_versions versions;
    crn_value *result;
} length_check;

static const crn_value *property_in(const length_check *job, int side, uint32_t field) {
    const crn_value *parent = side == IN_RESULT ? job->result : job->versions.of[side];
    return crn_child(job->merger->model, job->shape, parent, field, CRN_NO_NAME);
}

static amounts amounts_of(const length_check *job, uint32_t field) {
    const crn_kind kind = job->type->fields[field].shape->kind;
    amounts found = {.are_known = (kind == CRN_LIST || crn_is_integer(kind)) &&
                                  !crn_is_arm(job->merger->model->schema, job->shape, field)};
    for (int side = 0; found.are_known && side <= IN_RESULT; side++) {
        const crn_value *value = property_in(job, side, field);
        found.are_known = value->rest != &crn_inherited;
        found.of[side] = kind == CRN_LIST ? value->count : value->leaf.word;
    }
    return found;
}

static bool part_only_in_result(amounts a, amounts b) {
    return b.are_known && a.of[CRN_BASE] == b.of[CRN_BASE] && a.of[CRN_OURS] == b.of[CRN_OURS] &&
           a.of[CRN_THEIRS] == b.of[CRN_THEIRS] && a.of[IN_RESULT] != b.of[IN_RESULT];
}

static int report_lengths(const length_check *job, uint32_t list, uint32_t other) {
    crn_buffer message = {.allocator = &job->merger->task->host->allocator};
    const crn_path_sizes sizes = crn_merger_enter(job->merger, job->shape, job->result,
                                                  (uint32_t[]){other, other, other}, CRN_NO_NAME);
    crn_put_format(&message, "on both sides it goes with the length of %s, which would become %" PRIu32,
                   job->type->fields[list].name, property_in(job, IN_RESULT, list)->count);
    const int preferred = crn_conflict(job->merger, crn_buffer_text(&message));
    crn_merger_leave(job->merger, sizes);
    crn_buffer_free(&message);
    return preferred;
}

/* Takes every list of these lengths, and every count of them, from one side. */
static void take_from_side(const length_check *job, amounts lengths, int side) {
    if (job->merger->is_pointed_into && job->merger->task->options.prefer != CAIRN_PREFER_NEITHER)
        crn_error_set(job->merger->task->error, CAIRN_ERROR_CONFLICT,
                      "the length of a list of %s is in conflict, and references lead into it",
                      job->type->name);
    for (uint32_t i = 0; i < job->type->field_count; i++) {
        const amounts own = amounts_of(job, i);
        if (own.are_known && memcmp(own.of, lengths.of, CRN_SIDE_COUNT * sizeof *own.of) == 0)
            crn_value_put(job->result, (crn_item){i, CRN_NO_NAME, property_in(job, side, i)});
    }
}

/* Each side may have filled the last place. */
static void check_capacity(const length_check *job, uint32_t list) {
    uint64_t capacity;
    if (!crn_fact_number(&job->type->fields[list].facts, 0, CRN_FACT_CAPACITY, &capacity))
        return;
    const amounts lengths = amounts_of(job, list);
    if (!lengths.are_known || lengths.of[IN_RESULT] <= capacity || lengths.of[CRN_OURS] > capacity ||
        lengths.of[CRN_THEIRS] > capacity)
        return;
    const crn_path_sizes sizes =
        crn_merger_enter(job->merger, job->shape, job->result, (uint32_t[]){list, list, list}, CRN_NO_NAME);
    const int preferred = crn_conflict(job->merger, "the game has no room for what both sides added");
    crn_merger_leave(job->merger, sizes);
    take_from_side(job, lengths, preferred);
}

void crn_reconcile_lengths(crn_merger *merger, const crn_shape *shape, crn_versions versions,
                           crn_value *result) {
    const length_check job = {merger, shape, &merger->model->schema->types[shape->detail], versions, result};
    for (uint32_t list = 0; list < job.type->field_count && !merger->notes_moves; list++) {
        if (job.type->fields[list].shape->kind != CRN_LIST)
            continue;
        check_capacity(&job, list);
        const amounts lengths = amounts_of(&job, list);
        if (!lengths.are_known || lengths.of[CRN_OURS] == lengths.of[CRN_BASE] ||
            lengths.of[CRN_THEIRS] == lengths.of[CRN_BASE])
            continue;
        for (uint32_t other = 0; other < job.type->field_count; other++) {
            if (!part_only_in_result(lengths, amounts_of(&job, other)))
                continue;
            const int preferred = report_lengths(&job, list, other);
            if (job.type->fields[other].shape->kind == CRN_LIST) {
                take_from_side(&job, lengths, preferred);
                break;
            }
            const crn_value *count =
                crn_leaf_new(merger->model, (crn_dynamic){.word = lengths.of[IN_RESULT]});
            crn_value_put(result, (crn_item){other, CRN_NO_NAME, count});
        }
    }
}
