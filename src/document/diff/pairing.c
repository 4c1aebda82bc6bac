#include "document/diff/pairing.h"

#include "base/error.h"
#include "package/tree/convert.h"
#include "package/tree/dynamic.h"

enum {
    /* A path that grows past this starts again from its object's name, so that reports stay linear. */
    LONGEST_PATH = 400
};

crn_role crn_role_of(const crn_document *document, uint32_t index) {
    const uint32_t type = document->package->objects[index].type;
    if (type == document->list_type)
        return CRN_ROLE_LIST;
    if (type == document->table_type)
        return CRN_ROLE_TABLE;
    return type == document->value_type ? CRN_ROLE_VALUE : CRN_ROLE_NONE;
}

bool crn_goes_by_place(const crn_differ *differ, int side, uint32_t index) {
    return !differ->is_exact && crn_is_anonymous(differ->sides[side].document, index);
}

static void pair(const crn_differ *differ, uint32_t before, uint32_t after) {
    differ->sides[0].partners[before] = after;
    differ->sides[1].partners[after] = before;
}

/* `types` has the second side's counterpart of each type. */
static void pair_if_alike(crn_differ *differ, const uint32_t *types, uint32_t before, uint32_t after) {
    if (after == CRN_NONE || differ->sides[1].partners[after] != CRN_NONE ||
        crn_goes_by_place(differ, 1, after))
        return;
    const crn_object first = crn_differ_package(differ, 0)->objects[before];
    const crn_object second = crn_differ_package(differ, 1)->objects[after];
    if (types[first.type] != second.type)
        return;
    pair(differ, before, after);
    differ->bytes_tell &= first.serial == second.serial;
}

static bool has_given_name(const crn_differ *differ, int side, uint32_t index) {
    return index != CRN_NONE && crn_object_extras(differ->sides[side].document, index).name.data;
}

static void pair_by_serial(crn_differ *differ, const uint32_t *types, uint32_t before) {
    const uint32_t serial = crn_differ_package(differ, 0)->objects[before].serial;
    const uint32_t after = crn_package_index(crn_differ_package(differ, 1), serial);
    /* In a hand-written file a serial is just a position, so two names mean two objects. */
    if (differ->is_exact || !has_given_name(differ, 0, before) || !has_given_name(differ, 1, after))
        pair_if_alike(differ, types, before, after);
    differ->bytes_tell &= after == CRN_NONE || differ->sides[0].partners[before] == after;
}

bool crn_pair_by_identity(crn_differ *differ) {
    const crn_package *first = crn_differ_package(differ, 0);
    const crn_package *second = crn_differ_package(differ, 1);
    uint32_t *types = CRN_NEW(&differ->arena, uint32_t, first->schema->type_count);
    if (!types)
        return false;
    for (uint32_t i = 0; i < first->schema->type_count; i++)
        types[i] = differ->same_schema ? i : crn_type_counterpart(first->schema, i, second->schema);
    for (uint32_t i = 0; !differ->is_exact && first->extras && i < first->object_count; i++)
        if (first->extras[i].name.data)
            pair_if_alike(differ, types, i, crn_package_find(second, first->extras[i].name));
    for (uint32_t i = 0; i < first->object_count; i++) {
        if (crn_goes_by_place(differ, 0, i))
            differ->has_anonymous = true;
        else if (differ->sides[0].partners[i] == CRN_NONE)
            pair_by_serial(differ, types, i);
    }
    return true;
}

bool crn_pair_here(crn_differ *differ, uint32_t before, uint32_t after) {
    if (differ->sides[0].partners[before] != CRN_NONE || differ->sides[1].partners[after] != CRN_NONE)
        return differ->sides[0].partners[before] == after;
    if (crn_role_of(differ->sides[0].document, before) != crn_role_of(differ->sides[1].document, after))
        return false;
    pair(differ, before, after);
    crn_put(&differ->pending, &before, sizeof before);
    const bool is_short = differ->path.size <= LONGEST_PATH;
    if (is_short)
        differ->paths[before] = crn_arena_text(&differ->arena, crn_buffer_span(&differ->path));
    if (differ->pending.failed || (is_short && !differ->paths[before]))
        (void)crn_fail_memory(crn_differ_model(differ, 0)->error);
    return true;
}
