#include "storage/autosaves.h"

#include "base/error.h"
#include "base/file.h"
#include "storage/conflicts.h"

static bool rotate_together(const crn_settings *settings, const cairn_slot *first, const cairn_slot *second) {
    return !settings->options.playthroughs || crn_same_playthrough(first, second);
}

static bool is_live_autosave(const cairn_slot *slot) {
    return slot->is_readable && crn_is_rotated(slot);
}

/* A later autosave that has the progress of `old`, or for which its own device gave that up; or NULL. */
static const cairn_slot *superseding_autosave(const cairn_slot_list *list, const cairn_slot *old) {
    for (size_t i = 0; i < list->count && list->slots[i] != old; i++) {
        const cairn_slot *later = list->slots[i];
        if (is_live_autosave(later) && (crn_descends_from(later, old) || crn_moved_on_alone(old, later)))
            return later;
    }
    return NULL;
}

cairn_slot *crn_rival_autosave(const crn_settings *settings, const cairn_slot_list *list,
                               const cairn_slot *side) {
    for (size_t i = 0; i < list->count && list->slots[i] != side; i++) {
        cairn_slot *newest = list->slots[i];
        if (is_live_autosave(newest) && rotate_together(settings, newest, side))
            return crn_is_contested(side, newest) && !superseding_autosave(list, side) ? newest : NULL;
    }
    return NULL;
}

/* How many of the autosaves that are newer than the one at `index`, `save` too, are in its group. */
static int32_t newer_in_group(const crn_settings *settings, const cairn_slot *save,
                              const cairn_slot_list *list, size_t index) {
    int32_t count = rotate_together(settings, save, list->slots[index]);
    for (size_t i = 0; i < index; i++)
        count +=
            is_live_autosave(list->slots[i]) && rotate_together(settings, list->slots[i], list->slots[index]);
    return count;
}

/* The index from which the newest autosave of a playthrough is too old for that playthrough to be kept. */
static size_t end_of_playthroughs(const crn_settings *settings, const cairn_slot *save,
                                  const cairn_slot_list *list) {
    int32_t groups = 1;
    for (size_t i = 0; settings->options.playthroughs && i < list->count; i++) {
        const bool starts_group =
            is_live_autosave(list->slots[i]) && !newer_in_group(settings, save, list, i);
        if (starts_group && ++groups > settings->options.playthroughs)
            return i;
    }
    return list->count;
}

static bool is_due_to_go(const crn_settings *settings, const cairn_slot *save, const cairn_slot_list *list,
                         size_t index, size_t end) {
    const cairn_slot *slot = list->slots[index];
    if (newer_in_group(settings, save, list, index) >= settings->options.max_autosaves)
        return true;
    for (size_t i = 0; i < end; i++)
        if (is_live_autosave(list->slots[i]) && rotate_together(settings, list->slots[i], slot))
            return false;
    return !rotate_together(settings, save, slot);
}

static bool may_be_deleted(const crn_file_examiner *examiner, const cairn_slot *save,
                           const cairn_slot_list *list, const cairn_slot *old, cairn_error *error) {
    const bool has_expired =
        old->is_from_this_device && !rotate_together(examiner->folder->settings, old, save);
    if (!has_expired && crn_is_contested(old, save)) {
        /* A sync tool may not have brought all of the successor yet. */
        const cairn_slot *successor = superseding_autosave(list, old);
        if (!successor || crn_examine_slot(examiner, successor, error) != CRN_CONDITION_GOOD)
            return false;
    }
    if (crn_file_is_read_only(&examiner->folder->settings->host, old->path))
        return false;
    const crn_condition found = crn_examine_slot(examiner, old, error);
    return found != CRN_CONDITION_FOREIGN && found != CRN_CONDITION_UNKNOWN;
}

void crn_rotate_autosaves(const crn_file_examiner *examiner, const cairn_slot *save,
                          const cairn_slot_list *earlier, cairn_error *error) {
    const crn_settings *settings = examiner->folder->settings;
    const size_t end = end_of_playthroughs(settings, save, earlier);
    /* From the oldest, so that each is judged while all that are newer are still there. */
    for (size_t i = earlier->count; i-- > 0;) {
        const cairn_slot *old = earlier->slots[i];
        crn_slot_name name;
        if (is_live_autosave(old) && is_due_to_go(settings, save, earlier, i, end) &&
            may_be_deleted(examiner, save, earlier, old, error) && crn_slot_name_of(&name, old->name, error))
            (void)crn_remove_slot(examiner->folder, &name, error);
    }
}
