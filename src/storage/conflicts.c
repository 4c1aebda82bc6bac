#include "storage/conflicts.h"

bool crn_descends_from(const cairn_slot *later, const cairn_slot *earlier) {
    const cairn_relation relation = cairn_slot_relation(earlier, later);
    return relation == CAIRN_RELATION_SAME || relation == CAIRN_RELATION_ANCESTOR;
}

bool crn_same_playthrough(const cairn_slot *first, const cairn_slot *second) {
    return crn_playthrough_of(first->ancestry) == crn_playthrough_of(second->ancestry);
}

bool crn_has_unchosen_turn(const cairn_slot *save, const cairn_slot *old) {
    crn_ancestry gone_on;
    crn_ancestry left;
    crn_ancestry_parse(&gone_on, save->ancestry);
    crn_ancestry_parse(&left, old->ancestry);
    for (size_t i = 0; i < gone_on.count; i++) {
        const crn_stretch stretch = gone_on.stretches[i];
        if (!crn_ancestry_has(&left, stretch) &&
            (crn_is_detour(stretch) || crn_is_other_devices(stretch, save->device)))
            return true;
    }
    return false;
}

bool crn_moved_on_alone(const cairn_slot *old, const cairn_slot *save) {
    return strcmp(old->device, save->device) == 0 && !old->is_settled && crn_same_playthrough(old, save) &&
           !crn_has_unchosen_turn(save, old);
}

bool crn_is_contested(const cairn_slot *old, const cairn_slot *save) {
    if (!old->ancestry[0] || crn_descends_from(save, old))
        return false;
    if (old->is_settled || !old->device[0] || strcmp(old->device, save->device) != 0)
        return true;
    return crn_has_unchosen_turn(save, old);
}

/* Names that a player could as well have chosen, such as "hero (1)" and "hero-LAPTOP", stay slots of their
 * own. */
crn_span crn_original_name(const char *name) {
    /* Syncthing, ownCloud, Resilio and Seafile. */
    static const char *const marks[] = {".sync-conflict-", "_conflict-", ".Conflict", " (SFConflict "};
    const char *end = NULL;
    for (size_t i = 0; !end && i < sizeof marks / sizeof *marks; i++)
        end = strstr(name, marks[i]);
    /* Dropbox and Nextcloud: "hero (Ann's conflicted copy 2031-05-17)". */
    const char *words = end ? NULL : strstr(name, "conflicted copy");
    for (const char *at = name; words && at < words; at++)
        if (at[0] == ' ' && at[1] == '(')
            end = at;
    return (crn_span){(const uint8_t *)name, end && end != name ? (size_t)(end - name) : strlen(name)};
}
