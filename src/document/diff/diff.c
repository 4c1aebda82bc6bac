#include "document/diff/diff.h"

#include "base/error.h"
#include "document/core/print.h"
#include "document/diff/diff_values.h"
#include "document/diff/pairing.h"
#include "document/diff/placing.h"
#include "package/tree/dynamic.h"

enum {
    PROGRESS_STEP = 1 << 14
};

/* In place of a root's index, once the other side has been seen to have a root of that name. */
#define ROOT_IS_PAIRED (CRN_NONE - 1)

static const crn_operand no_operand = {NULL, NULL};

static bool imports_equal(const crn_package *a, const crn_package *b) {
    bool equal = true;
    for (uint32_t i = 0; equal && i < a->import_count && i < b->import_count; i++)
        equal = crn_span_equal(a->imports[i], b->imports[i]);
    return equal;
}

bool crn_differ_open(crn_differ *differ, crn_document *before, crn_document *after,
                     crn_pairing_rule pairing) {
    const cairn_allocator *allocator = &before->package->host->allocator;
    const crn_buffer empty = {.allocator = allocator};
    const bool same_schema = crn_span_equal(before->package->schema_bytes, after->package->schema_bytes);
    *differ = (crn_differ){.sides = {{differ, before, NULL, NULL, empty}, {differ, after, NULL, NULL, empty}},
                           .prefix = "",
                           .package = "",
                           .is_exact = pairing == CRN_PAIR_EXACTLY,
                           .same_schema = same_schema,
                           .bytes_tell = same_schema && imports_equal(before->package, after->package),
                           .path = empty,
                           .message = empty,
                           .pending = empty,
                           .arena = {.allocator = allocator}};
    for (crn_diff_side *side = differ->sides; side != differ->sides + 2; side++) {
        const crn_document *document = side->document;
        const size_t count = document->package->object_count;
        const bool is_dynamic = document->value_type != CRN_NONE || document->list_type != CRN_NONE ||
                                document->table_type != CRN_NONE;
        side->partners = CRN_NEW(&differ->arena, uint32_t, count);
        side->prints = CRN_NEW(&differ->arena, uint64_t, is_dynamic ? count : 0);
        if (!side->partners || !side->prints)
            return crn_fail_memory(before->model.error);
        memset(side->partners, 0xFF, count * sizeof *side->partners);
    }
    if (pairing == CRN_PAIR_BY_PLACE)
        return crn_placing_open(differ);
    if (crn_pair_by_identity(differ))
        differ->paths =
            CRN_NEW(&differ->arena, const char *, differ->has_anonymous ? before->package->object_count : 0);
    return differ->paths || crn_fail_memory(before->model.error);
}

void crn_differ_close(crn_differ *differ) {
    crn_placing_close(differ->placing);
    crn_buffer_free(&differ->sides[0].text);
    crn_buffer_free(&differ->sides[1].text);
    crn_buffer_free(&differ->path);
    crn_buffer_free(&differ->message);
    crn_buffer_free(&differ->pending);
    crn_arena_free(&differ->arena);
}

static void start_diff_path(crn_differ *differ, crn_span name) {
    crn_model_reset(crn_differ_model(differ, 0));
    crn_model_reset(crn_differ_model(differ, 1));
    differ->path.size = 0;
    crn_put_text(&differ->path, differ->prefix);
    crn_put(&differ->path, name.data, name.size);
}

static void start_at_object(crn_differ *differ, int side, uint32_t index, crn_span root) {
    start_diff_path(differ, root);
    if (!root.data)
        crn_put_object_name(&differ->path, crn_differ_package(differ, side), index);
}

static void compare_refs(crn_differ *differ, const crn_ref *before, const crn_ref *after) {
    const crn_value values[2] = {before ? crn_value_of_ref(differ->sides[0].document, *before) : crn_zero,
                                 after ? crn_value_of_ref(differ->sides[1].document, *after) : crn_zero};
    crn_compare_values(differ, (crn_operand){&crn_any_ref, before ? &values[0] : NULL},
                       (crn_operand){&crn_any_ref, after ? &values[1] : NULL});
}

static void compare_extras(crn_differ *differ, crn_extras before, crn_extras after) {
    static const crn_shape string = {.kind = CRN_STRING};
    const size_t size = differ->path.size;
    crn_put_text(&differ->path, " (archetype)");
    compare_refs(differ, &before.archetype, &after.archetype);
    differ->path.size = size;
    crn_put_text(&differ->path, " (name)");
    crn_compare_values(differ, (crn_operand){&string, &(crn_value){.leaf = {.text = before.name}}},
                       (crn_operand){&string, &(crn_value){.leaf = {.text = after.name}}});
    differ->path.size = size;
}

static void compare_objects(crn_differ *differ, uint32_t before) {
    crn_document *first = differ->sides[0].document;
    crn_document *second = differ->sides[1].document;
    const uint32_t after = differ->sides[0].partners[before];
    const crn_shape shapes[2] = {crn_object_shape(first, before), crn_object_shape(second, after)};
    if (!differ->is_exact && (first->package->extras || second->package->extras))
        compare_extras(differ, crn_object_extras(first, before), crn_object_extras(second, after));
    const crn_operand old = {&shapes[0], crn_effective(first, before)};
    const crn_operand new = {&shapes[1], crn_effective(second, after)};
    if (!differ->is_exact && crn_role_of(first, before) &&
        crn_role_of(first, before) == crn_role_of(second, after))
        crn_compare_containers(differ, old, new);
    else
        crn_compare_values(differ, old, new);
}

static void reverse_indices(uint32_t *indices, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        const uint32_t moved = indices[i];
        indices[i] = indices[count - 1 - i];
        indices[count - 1 - i] = moved;
    }
}

static void compare_at_own_path(crn_differ *differ, uint32_t before) {
    start_at_object(differ, 1, differ->sides[0].partners[before], CRN_NO_NAME);
    if (differ->paths[before]) {
        differ->path.size = 0;
        crn_put_text(&differ->path, differ->paths[before]);
    }
    compare_objects(differ, before);
}

/* Empties the stack depth first. An object pushes its children in their order, so they are turned round for
 * the first to come off first. */
static void compare_pending(crn_differ *differ) {
    size_t in_order = 0;
    while (differ->pending.size && crn_differ_goes_on(differ)) {
        uint32_t *stack = CRN_ITEMS(&differ->pending, uint32_t);
        const size_t count = CRN_LENGTH(&differ->pending, uint32_t);
        reverse_indices(stack + in_order, count - in_order);
        const uint32_t index = stack[count - 1];
        in_order = count - 1;
        differ->pending.size -= sizeof index;
        compare_at_own_path(differ, index);
    }
    differ->pending.size = 0;
}

static bool refuse_anonymous(void *user, const crn_shape *shape, crn_ref ref) {
    const crn_document *document = user;
    const uint32_t target = crn_target_of(document, ref);
    (void)shape;
    return target == CRN_NONE || !crn_is_anonymous(document, target);
}

bool crn_records_agree(const crn_differ *differ, uint32_t before, uint32_t after) {
    crn_document *first = differ->sides[0].document;
    crn_document *second = differ->sides[1].document;
    const crn_extras a = crn_object_extras(first, before);
    const crn_extras b = crn_object_extras(second, after);
    if (!differ->bytes_tell || a.archetype.kind == CRN_REF_LOCAL || a.archetype.kind != b.archetype.kind ||
        a.archetype.target != b.archetype.target || !crn_span_equal(a.name, b.name))
        return false;
    const crn_span record = crn_record_bytes(first, before);
    if (!crn_span_equal(record, crn_record_bytes(second, after)))
        return false;
    return !differ->has_anonymous || crn_see_refs(first, before, refuse_anonymous, first);
}

static void report_lone_object(crn_differ *differ, int side, uint32_t index) {
    crn_document *document = differ->sides[side].document;
    const crn_shape shape = crn_object_shape(document, index);
    start_at_object(differ, side, index, CRN_NO_NAME);
    const crn_operand whole = {&shape, crn_effective(document, index)};
    crn_report_difference(differ, side ? no_operand : whole, side ? whole : no_operand);
}

/* Fills `named`, which maps an object of the second side to a root that points at it, so that a report can
 * say `hero.hp` and not `Creature_3.hp`. */
static void compare_roots(crn_differ *differ, crn_map *named) {
    const crn_package *first = crn_differ_package(differ, 0);
    const crn_package *second = crn_differ_package(differ, 1);
    /* A lone root is usually called after a variable, which each peer may name as it likes. */
    const bool goes_by_position =
        differ->is_exact || (differ->placing && first->root_count == 1 && second->root_count == 1);
    crn_dictionary left = {.allocator = &first->host->allocator};
    if (!crn_dictionary_reserve(&left, first->root_count + 1) ||
        !crn_map_reserve(named, second->root_count + 1))
        (void)crn_fail_memory(crn_differ_model(differ, 0)->error);
    for (uint32_t i = 0; i < first->root_count && crn_differ_goes_on(differ); i++)
        crn_dictionary_put(&left, first->roots[i].name, i);
    for (uint32_t i = 0; i < second->root_count && crn_differ_goes_on(differ); i++) {
        const crn_root *root = &second->roots[i];
        const size_t match = goes_by_position ? i : crn_dictionary_get(&left, root->name);
        const bool is_paired = match < first->root_count;
        start_diff_path(differ, root->name);
        compare_refs(differ, is_paired ? &first->roots[match].ref : NULL, &root->ref);
        compare_pending(differ);
        if (is_paired)
            crn_dictionary_put(&left, first->roots[match].name, ROOT_IS_PAIRED);
        if (!differ->is_exact && !root->ref.text.data)
            crn_map_put(named, crn_target_of(differ->sides[1].document, root->ref), i);
    }
    for (uint32_t i = 0; i < first->root_count && crn_differ_goes_on(differ); i++) {
        start_diff_path(differ, first->roots[i].name);
        if (crn_dictionary_get(&left, first->roots[i].name) == i)
            compare_refs(differ, &first->roots[i].ref, NULL);
    }
    crn_dictionary_free(&left);
}

static void compare_roots_in_place(crn_differ *differ) {
    crn_map named = {.allocator = differ->arena.allocator};
    differ->placing->current = (crn_placed){{CRN_NONE, CRN_NONE}};
    compare_roots(differ, &named);
    crn_map_free(&named);
}

static void find_places(crn_differ *differ) {
    crn_placing *placing = differ->placing;
    compare_roots_in_place(differ);
    for (size_t i = 0; crn_placing_reach(differ, i); i++) {
        const crn_placed placed = placing->current = CRN_ITEMS(&placing->order, crn_placed)[i];
        if (placed.objects[0] != CRN_NONE && placed.objects[1] != CRN_NONE &&
            (placing->surveys[0].objects[placed.objects[0]].has_refs ||
             crn_differ_package(differ, 0)->has_local_archetypes))
            compare_at_own_path(differ, placed.objects[0]);
    }
    placing->is_final = true;
}

static void tell_diff_progress(const crn_differ *differ, size_t done, size_t count) {
    if (done % PROGRESS_STEP == 0 && differ->options && differ->options->progress)
        differ->options->progress(differ->options->user, (double)done / (double)count);
}

static bool run_by_place(crn_differ *differ) {
    crn_placing *placing = differ->placing;
    find_places(differ);
    compare_roots_in_place(differ);
    const size_t count = CRN_LENGTH(&placing->order, crn_placed);
    for (size_t i = 0; i < count && crn_differ_goes_on(differ); i++) {
        const crn_placed placed = placing->current = CRN_ITEMS(&placing->order, crn_placed)[i];
        const int side = placed.objects[0] == CRN_NONE;
        tell_diff_progress(differ, i, count);
        if (placed.objects[!side] != CRN_NONE)
            compare_at_own_path(differ, placed.objects[0]);
        else if (crn_is_dropped(differ, side, placed.objects[side]))
            report_lone_object(differ, side, placed.objects[side]);
    }
    return crn_model_ok(crn_differ_model(differ, 0));
}

bool crn_differ_run(crn_differ *differ) {
    if (differ->placing)
        return run_by_place(differ);
    const crn_package *first = crn_differ_package(differ, 0);
    const crn_package *second = crn_differ_package(differ, 1);
    crn_map named = {.allocator = &first->host->allocator};
    compare_roots(differ, &named);
    for (uint32_t i = 0; i < first->object_count && crn_differ_goes_on(differ); i++) {
        const uint32_t partner = differ->sides[0].partners[i];
        tell_diff_progress(differ, i, first->object_count);
        if (crn_goes_by_place(differ, 0, i))
            continue;
        if (partner == CRN_NONE) {
            report_lone_object(differ, 0, i);
        } else if (!crn_records_agree(differ, i, partner)) {
            const size_t root = crn_map_get(&named, partner);
            start_at_object(differ, 1, partner, root == CRN_ABSENT ? CRN_NO_NAME : second->roots[root].name);
            compare_objects(differ, i);
            compare_pending(differ);
        }
    }
    for (uint32_t i = 0; i < second->object_count && crn_differ_goes_on(differ); i++)
        if (differ->sides[1].partners[i] == CRN_NONE && !crn_goes_by_place(differ, 1, i))
            report_lone_object(differ, 1, i);
    crn_map_free(&named);
    return crn_model_ok(crn_differ_model(differ, 0));
}

bool crn_differ_same(crn_differ *differ, uint32_t before, uint32_t after) {
    const crn_mark marks[2] = {crn_model_mark(crn_differ_model(differ, 0)),
                               crn_model_mark(crn_differ_model(differ, 1))};
    const bool was_paired = differ->sides[0].partners[before] != CRN_NONE;
    differ->count = 0;
    differ->path.size = 0;
    const bool paired = crn_pair_here(differ, before, after);
    compare_pending(differ);
    crn_model_rewind(crn_differ_model(differ, 0), marks[0]);
    crn_model_rewind(crn_differ_model(differ, 1), marks[1]);
    /* Left as partners, the two would pass for the same if they were asked about again. */
    if (paired && !was_paired && differ->count)
        differ->sides[0].partners[before] = CRN_FOUND_DIFFERENT;
    return paired && !differ->count;
}

static void keep_finding(void *user, const cairn_finding *finding) {
    cairn_error *where = user;
    crn_error_set(where, CAIRN_ERROR_CONFLICT, "the first has %s, and the second has %s",
                  finding->before ? finding->before : "nothing", finding->after ? finding->after : "nothing");
    crn_error_prepend_path(where, "%s", finding->path);
}

bool crn_first_difference(const crn_package *a, const crn_package *b, cairn_error *where) {
    cairn_error error;
    crn_document first = {0};
    crn_document second = {0};
    crn_differ differ = {0};
    const cairn_document_options options = {.report = keep_finding, .user = where};
    crn_error_clear(&error);
    if (crn_document_view(&first, a, &error) && crn_document_view(&second, b, &error) &&
        crn_differ_open(&differ, &first, &second, CRN_PAIR_EXACTLY)) {
        differ.options = &options;
        differ.stop_at_first = true;
        crn_differ_run(&differ);
    }
    if (error.code != CAIRN_OK)
        *where = error;
    crn_differ_close(&differ);
    crn_document_close(&first);
    crn_document_close(&second);
    return where->code != CAIRN_OK;
}
