/* An address may have a path that leads through an unused element, another arm, a vacant slot or a filtered
 * property. Such a path is followed here as a load would follow it. */
#include "package/live/review.h"

#include "base/error.h"
#include "reflect/walk/resolve.h"

static const crn_class *class_of_owner(const crn_walk *walk, const crn_region *region) {
    const cairn_context *context = walk->visitor.context;
    const crn_datum *datum = crn_datum_at(context, region->owner);
    return datum ? datum->type : crn_class_at(context, crn_walk_mark(walk, region->owner)->found_as);
}

static crn_path_fate follow_as_a_load(const crn_walk *walk, const crn_region *region, crn_interior target,
                                      crn_span path, crn_element_run *run) {
    cairn_error problem;
    const bool is_mounted = crn_datum_at(walk->visitor.context, region->owner) != NULL;
    crn_resolution goal = {.context = walk->visitor.context,
                           .error = crn_error_clear(&problem),
                           .path = path,
                           .type = target.type,
                           .size = target.size,
                           .save = is_mounted ? NULL : &walk->visitor,
                           .takes_defaults = target.is_needed};
    if (crn_resolve(&goal, class_of_owner(walk, region), crn_writable(region->owner)) != target.address)
        return problem.code == CAIRN_ERROR_MEMORY ? CRN_PATH_FAILED : CRN_PATH_UNSAVED;
    /* What holds for this element does not hold for those beyond the array's length. */
    const crn_view *last = &goal.last_sequence;
    if (run->size && last->node->form == CAIRN_I_FORM_COUNTED && last->node->element->traits & CRN_HAS_REGION)
        run->size = (uint32_t)(last->count * last->stride);
    return CRN_PATH_FOUND;
}

crn_path_fate crn_find_saved_path(const crn_walk *walk, const crn_region *region, crn_interior target,
                                  crn_buffer *path, crn_element_run *run) {
    /* Several arms that callbacks choose may have the right type at one address, so each gets its turn. */
    for (uint32_t turn = 0;; turn++) {
        crn_path_doubts doubts = {.arms_to_pass = turn};
        crn_buffer_clear(path);
        if (!crn_region_path_and_run(region, target.address, target.type, target.size, path, run, &doubts))
            return turn ? CRN_PATH_UNSAVED : CRN_PATH_MISSING;
        if (path->failed)
            return CRN_PATH_FAILED;
        if (!path->size || (!doubts.is_conditional && !walk->visitor.left_out))
            return CRN_PATH_FOUND;
        const crn_path_fate outcome = follow_as_a_load(walk, region, target, crn_buffer_span(path), run);
        if (outcome != CRN_PATH_UNSAVED || !doubts.has_chosen_arm)
            return outcome;
    }
}
