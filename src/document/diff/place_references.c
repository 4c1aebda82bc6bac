#include "document/diff/place_references.h"

#include "document/diff/placing.h"
#include "package/tree/dynamic.h"

enum {
    LONGEST_SKIP = 256 /* of dropped objects; past that, the pointers around them are differences too */
};

static uint32_t skip_dropped(const crn_differ *differ, int side, uint32_t object, uint64_t way) {
    for (int steps = 0; steps < LONGEST_SKIP && crn_is_dropped(differ, side, object); steps++)
        object = crn_follow_hop(&differ->placing->surveys[side], object, way);
    return object;
}

static bool are_partners(const crn_differ *differ, uint32_t before, uint32_t after) {
    return before != CRN_NONE && after != CRN_NONE && differ->sides[0].partners[before] == after;
}

/* For a pointer from one member of a chain to the next. */
static bool has_same_neighbour(const crn_differ *differ, uint64_t way) {
    const crn_placing *placing = differ->placing;
    uint32_t kept[2];
    for (int side = 0; side < 2; side++)
        kept[side] = skip_dropped(
            differ, side, crn_follow_hop(&placing->surveys[side], placing->current.objects[side], way), way);
    return (kept[0] == CRN_NONE && kept[1] == CRN_NONE) || are_partners(differ, kept[0], kept[1]);
}

/* For a pointer to a chain's first or last member, which `side` alone has. */
static bool has_same_end(const crn_differ *differ, int side, const uint32_t targets[2]) {
    const crn_graph_survey *survey = &differ->placing->surveys[side];
    const uint32_t dropped = targets[side];
    for (uint32_t i = 0; i < survey->objects[dropped].hop_count; i++) {
        const uint64_t way = crn_hops_of(survey, dropped)[i].way;
        if (are_partners(differ, skip_dropped(differ, 0, targets[0], way),
                         skip_dropped(differ, 1, targets[1], way)))
            return true;
    }
    uint32_t kept = dropped;
    for (int steps = 0; steps < LONGEST_SKIP && crn_is_dropped(differ, side, kept); steps++)
        kept = survey->objects[kept].behind;
    return survey->objects[dropped].ahead == CRN_NONE &&
           are_partners(differ, side ? targets[0] : kept, side ? kept : targets[1]);
}

static bool is_only_relinked(const crn_differ *differ, const crn_shape *shape, int side,
                             const uint32_t targets[2]) {
    const crn_graph_survey *survey = &differ->placing->surveys[side];
    const uint32_t current = differ->placing->current.objects[side];
    if (!crn_is_dropped(differ, side, targets[side]))
        return false;
    for (uint32_t i = 0; current != CRN_NONE && i < survey->objects[current].hop_count; i++) {
        const crn_chain_hop *hop = &crn_hops_of(survey, current)[i];
        if (hop->target == targets[side] && hop->is_weak == (shape->kind == CRN_WEAK) &&
            has_same_neighbour(differ, hop->way))
            return true;
    }
    return !survey->objects[targets[side]].is_listed && has_same_end(differ, side, targets);
}

bool crn_references_agree_by_place(crn_differ *differ, const crn_shape *shape, const crn_ref refs[2]) {
    const uint32_t targets[2] = {crn_target_of(differ->sides[0].document, refs[0]),
                                 crn_target_of(differ->sides[1].document, refs[1])};
    if (!differ->placing->is_final) {
        crn_offer_targets(differ, targets, shape);
        return true;
    }
    if (!are_partners(differ, targets[0], targets[1]))
        return is_only_relinked(differ, shape, 0, targets) || is_only_relinked(differ, shape, 1, targets);
    if (!differ->paths[targets[0]] && !refs[1].text.data)
        differ->paths[targets[0]] = crn_keep_short_path(differ);
    return crn_span_equal(refs[0].text, refs[1].text);
}

bool crn_links_agree_by_place(const crn_differ *differ, const crn_span texts[2]) {
    crn_span packages[2];
    uint32_t targets[2];
    for (int side = 0; side < 2; side++) {
        const uint8_t *colon = texts[side].size ? memchr(texts[side].data, ':', texts[side].size) : NULL;
        if (!colon)
            return crn_span_equal(texts[0], texts[1]);
        packages[side] = (crn_span){texts[side].data, (size_t)(colon - texts[side].data)};
        targets[side] = crn_package_find(crn_differ_package(differ, side),
                                         (crn_span){colon + 1, texts[side].size - packages[side].size - 1});
    }
    if (!crn_span_equal(packages[0], packages[1]))
        return false;
    if (are_partners(differ, targets[0], targets[1]))
        return true;
    const bool are_both_here = targets[0] != CRN_NONE && targets[1] != CRN_NONE;
    return crn_span_equal(texts[0], texts[1]) &&
           !(are_both_here && crn_span_is(packages[0], differ->package));
}

const char *crn_place_of_target(const crn_differ *differ, int side, crn_ref ref) {
    const crn_document *document = differ->sides[side].document;
    const uint32_t target = crn_target_of(document, ref);
    if (target == CRN_NONE || ref.text.data || crn_is_anonymous(document, target))
        return NULL;
    const uint32_t before = side ? differ->sides[1].partners[target] : target;
    return before == CRN_NONE ? NULL : differ->paths[before];
}
