#include "package/evolve/writeback_job.h"

#include <inttypes.h>

#include "base/error.h"
#include "package/evolve/standing.h"
#include "package/tree/reshape.h"
#include "reflect/walk/resolve.h"

static bool set_has_placeholders(const crn_writeback *job, const char *set) {
    return set && crn_dictionary_get(&job->sets_with_placeholders, crn_span_of(set)) != CRN_ABSENT;
}

bool crn_may_gain(const crn_writeback *job, const crn_shape *shape) {
    for (; crn_is_sequence(shape->kind); shape = shape->element)
        if (shape->kind == CRN_MAP && (crn_shape_fact(shape, CRN_FACT_TABLE) ||
                                       set_has_placeholders(job, crn_shape_fact(shape, CRN_FACT_ENUM))))
            return true;
    if (shape->kind == CRN_STRUCT)
        return job->may_gain[shape->detail];
    if (shape->kind >= CRN_REF)
        return job->restores_references;
    if (!job->sets_with_placeholders.count)
        return false;
    return set_has_placeholders(job,
                                crn_has_names(shape) ? job->schema.enums[shape->detail].name : shape->table);
}

bool crn_is_wider(const crn_writeback *job, const crn_shape *shape) {
    shape = crn_innermost(shape);
    return shape->kind == CRN_STRUCT && job->is_wider[shape->detail];
}

void crn_give_up_value(crn_writeback *job) {
    if (job->error->code == CAIRN_ERROR_MEMORY || job->error->code == CAIRN_ERROR_LIMIT)
        return;
    crn_error_append_reason(job->error, ", so this unknown data is not written back");
    /* A default is missed only where an object relies on it, and that has its own warning. */
    if (!job->from_zero && !job->is_rehearsal)
        crn_warn(&job->context->host, job->error);
    crn_error_clear(job->error);
}

bool crn_check_version(crn_writeback *job, const crn_source *source, uint32_t type) {
    const crn_type *kept = &source->plan->schema->types[type];
    const uint32_t written = job->schema.types[source->types[type]].version;
    return kept->version == written ||
           crn_fail(job->error, CAIRN_ERROR_CONFLICT,
                    "version %" PRIu32 " of %s cannot share a package with version %" PRIu32, kept->version,
                    kept->name, written);
}

static bool is_taken(const crn_writeback *job, uint32_t serial) {
    return crn_package_index(job->captured.package, serial) != CRN_NONE ||
           crn_map_get(&job->stray_serials, serial) != CRN_ABSENT;
}

static void adopt(crn_writeback *job, crn_source *source, uint32_t index) {
    const crn_object object = source->document.package->objects[index];
    uint32_t *last = &job->context->identities.last_serial;
    if (!crn_check_version(job, source, object.type)) {
        crn_error_in_object(job->error, source->document.package, index);
        crn_give_up_value(job);
        return;
    }
    uint32_t serial = object.serial;
    for (uint32_t next = *last; is_taken(job, serial);)
        serial = next = next % CRN_LARGEST_SERIAL + 1;
    *last = serial > *last ? serial : *last;
    source->serials[index] = serial;
    crn_put(&job->strays, &(crn_stray){source, index}, sizeof(crn_stray));
    if (job->strays.failed || !crn_map_put(&job->stray_serials, serial, 0))
        (void)crn_fail_memory(job->error);
}

/* Whether a path leads past the end of a list that the game has since shortened. It stops looking where it
 * leaves what the game knows. */
static bool is_gone(crn_writeback *job, const crn_found *owner, crn_span path) {
    const crn_node *node = &crn_class_at(job->context, owner->class_id)->self;
    const uint8_t *at = owner->address;
    const cairn_scope *scope = NULL;
    crn_buffer scratch = {.allocator = job->arena.allocator};
    cairn_error ignored;
    crn_step step;
    crn_view view;
    bool gone = false;
    while (!gone && path.size && crn_path_take_step(&path, &step, &scratch, crn_error_clear(&ignored))) {
        if (step.kind == CRN_STEP_NAME && node->kind == CRN_STRUCT) {
            const crn_member *member = crn_class_find_member(node->target, step.name);
            cairn_scope *inner = member ? crn_model_array(&job->model, 1, sizeof *inner) : NULL;
            if (!inner)
                break;
            *inner = (cairn_scope){at, scope};
            gone = !crn_member_exists(member, scope = inner, crn_is_vacant(node->target, at));
            node = member->node;
            at += member->offset;
        } else if ((step.kind == CRN_STEP_INDEX || step.kind == CRN_STEP_CELL) && node->element &&
                   node->form != CAIRN_I_FORM_BITSET &&
                   CRN_FEATURE(job->context, crn_view_of)(job->context, node, at, scope, &view, &ignored)) {
            gone = step.kind == CRN_STEP_CELL ? step.x >= view.width || step.y >= view.height
                                              : step.x >= view.count;
            at = gone ? at : crn_view_at(&view, (size_t)(step.y * view.width + step.x));
            node = node->element;
        } else {
            break;
        }
    }
    crn_buffer_free(&scratch);
    return gone;
}

/* The path in the names that the new package has. Null if it leads to something retired, or after an error.
 */
static crn_span present_path(crn_writeback *job, const crn_source *source, uint32_t index, crn_span path) {
    if (!crn_path_check_steps(path, job->arena.allocator, job->error)) {
        crn_give_up_value(job);
        return (crn_span){NULL, 0};
    }
    crn_standing standing;
    crn_buffer respelled = {.allocator = job->arena.allocator};
    const uint32_t type = source->document.package->objects[index].type;
    bool has_memory = crn_standing_of_path(source->plan, type, path, &standing, &respelled);
    if (has_memory && !crn_span_equal(path, crn_buffer_span(&respelled))) {
        path = (crn_span){(const uint8_t *)crn_arena_text(&job->arena, crn_buffer_span(&respelled)),
                          respelled.size};
        has_memory = path.data != NULL;
    }
    crn_buffer_free(&respelled);
    if (!has_memory)
        (void)crn_fail_memory(job->error);
    return has_memory && standing != CRN_STANDING_RETIRED ? path : (crn_span){NULL, 0};
}

crn_ref crn_write_back_ref(crn_writeback *job, crn_source *source, crn_ref ref) {
    const crn_ref null = {CRN_REF_NULL, 0, {NULL, 0}};
    const uint32_t index = crn_package_index(source->document.package, ref.target);
    if (index == CRN_NONE || job->from_zero || !crn_model_ok(&job->model))
        return null;
    if (ref.text.data) {
        ref.text = present_path(job, source, index, ref.text);
        if (!ref.text.data)
            return null;
    }
    if (!source->serials[index] && !source->kept.was_made[index])
        adopt(job, source, index);
    const crn_found *found = source->objects[index];
    if (found && ref.text.data && is_gone(job, found, ref.text))
        return null;
    ref.target = source->serials[index];
    return ref.target ? ref : null;
}

crn_ref crn_write_back_pointer(crn_writeback *job, crn_source *source, const crn_shape *shape, crn_ref ref,
                               const crn_member *member) {
    const crn_package *package = source->document.package;
    const uint32_t index = crn_package_index(package, ref.target);
    const bool is_typed = index != CRN_NONE && !ref.text.data && shape->kind != CRN_DYNAMIC;
    const uint32_t type = is_typed ? source->types[package->objects[index].type] : CRN_NONE;
    if (type == CRN_NONE || !crn_model_ok(&job->model) || crn_schema_is_a(&job->schema, type, shape->detail))
        return crn_write_back_ref(job, source, ref);
    crn_error_set(job->error, CAIRN_ERROR_TYPE, "a pointer to a %s can no longer point at a %s",
                  job->schema.types[shape->detail].name, job->schema.types[type].name);
    if (member)
        crn_error_prepend_path(job->error, "%s.%s", member->owner->options.name, member->options.name);
    crn_give_up_value(job);
    return (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
}
