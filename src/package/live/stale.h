/* Values that no longer agree with their tag, their length or their key.
 *
 * In a file that one build wrote from one state, that is damage. But a value may have been carried along by a
 * build that did not know it, or come from an archetype that has been edited, or be new to the file. Then the
 * part that the game last had in its hands is right, and the rest gives way.
 *
 * Such a conflict shows only once both sides have been read. So the attempt that finds one notes what is to
 * be done at that site, and the load starts again. Other loads pay nothing. */
#ifndef CRN_LIVE_STALE_H
#define CRN_LIVE_STALE_H

#include "package/live/decode.h"

/* stale_lengths.c */

/* As crn_check_lengths for the decoder's present allocations, once those that may give way have done so. */
bool crn_settle_lengths(crn_decoder *decoder, bool computed);

/* The same, for a game that may have no lengths. */
static inline bool crn_lengths_agree(crn_decoder *decoder, bool computed) {
    if (!decoder->allocations->expectations.size)
        return !decoder->allocations->learned->has_new;
    return CRN_FEATURE(decoder->context, crn_settle_lengths)(decoder, computed);
}

/* Notes for the report the lists that this attempt has cut short. */
bool crn_report_cut_lists(crn_decoder *decoder);

/* stale.c */

static inline bool crn_has_archetype(const crn_decoder *decoder, uint32_t object) {
    const crn_package *package = decoder->package;
    return !decoder->hand_written && package->extras && object < package->object_count &&
           package->extras[object].archetype.kind != CRN_REF_NULL;
}

/* Whether what the object omits comes from something that a patch may have edited. */
bool crn_inherits_edits(const crn_decoder *decoder, uint32_t object, const crn_member *member);

/* What a vacant slot lacks counts as an arm here. */
static inline bool crn_may_be_out_of_use(const crn_member *member) {
    return member->is_arm || member->owner->options.vacant;
}

/* Where the arm that `frame` is at is, if the file's value of it may be stale; otherwise 0. */
uint64_t crn_site_of_doubtful_arm(const crn_decoder *decoder, const crn_field_plan *field,
                                  const crn_frame *frame);
/* Whether this attempt leaves the file's value of that arm unread. */
bool crn_arm_is_set_aside(const crn_decoder *decoder, const crn_field_plan *field, const crn_frame *frame);
bool crn_report_stale_arm(crn_decoder *decoder, const crn_member *arm);

typedef enum crn_arm_fate {
    CRN_ARM_IS_READ,
    CRN_ARM_IS_SET_ASIDE
} crn_arm_fate;

/* For the next attempt. The first decision about a site stands. */
bool crn_decide_arm(crn_decoder *decoder, uint64_t site, crn_arm_fate decision);

/* The pointer `node` has had to be left NULL, for want of an object. A map cannot have that for a key. */
bool crn_note_lost_key(crn_decoder *decoder, const crn_node *node, uint32_t object);
/* Whether the entry of a map that the reader is at has such a key, or one that is missing content. */
bool crn_entry_has_lost_key(crn_decoder *decoder, const crn_value_plan *map);
bool crn_report_lost_keys(crn_decoder *decoder, const crn_member *map);

/* Where a link of a list leads to an object of an unknown type, makes `ref` lead to the next that is known.
 * The link is the property `member` of the current object, or else the file's `root`. */
bool crn_bypass_unknown(crn_decoder *decoder, const crn_member *member, uint32_t root, crn_ref *ref);

/* After a path has failed to resolve: clears the error if it leads to something that this build lacks, or
 * that was dropped as stale, so that the pointer can be NULL. */
bool crn_forgive_path(crn_decoder *decoder, const crn_fixup *fixup);

#endif
