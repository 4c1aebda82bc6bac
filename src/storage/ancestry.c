#include "storage/ancestry.h"

#include <cairn/storage.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/system.h"

/* From the top of an id: 8 bits of mark, 16 of the device's hash, and 40 at random. */
enum {
    DEVICE_MARK = 0xCA,
    DETOUR_MARK = 0xCB,
    DEVICE_MARK_SHIFT = 56,
    DEVICE_HASH_SHIFT = 40
};

void crn_ancestry_parse(crn_ancestry *ancestry, const char *text) {
    *ancestry = (crn_ancestry){0};
    size_t count = 0;
    for (char *end = NULL; *text; text = end) {
        const uint64_t id = strtoull(text, &end, 16);
        if (*end != ':' || count == CRN_MOST_STRETCHES)
            return;
        ancestry->stretches[count++] = (crn_stretch){id, strtoull(end + 1, &end, 10)};
    }
    ancestry->count = count;
}

void crn_stretch_print(crn_stretch stretch, char text[CRN_STRETCH_TEXT_SIZE]) {
    (void)snprintf(text, CRN_STRETCH_TEXT_SIZE, "%016" PRIx64 ":%" PRIu64, stretch.id, stretch.saves);
}

void crn_ancestry_print(const crn_ancestry *ancestry, char text[CRN_ANCESTRY_TEXT_SIZE]) {
    text[0] = '\0';
    for (size_t i = 0, used = 0; i < ancestry->count; i++) {
        if (i)
            text[used++] = ' ';
        crn_stretch_print(ancestry->stretches[i], text + used);
        used += strlen(text + used);
    }
}

uint64_t crn_playthrough_of(const char *text) {
    return strtoull(text, NULL, 16);
}

static crn_stretch last_stretch(const crn_ancestry *ancestry) {
    return ancestry->count ? ancestry->stretches[ancestry->count - 1] : (crn_stretch){0};
}

crn_stretch crn_tip_of(const char *text) {
    crn_ancestry ancestry;
    crn_ancestry_parse(&ancestry, text);
    return last_stretch(&ancestry);
}

/* The count if it is not there. */
static size_t stretch_index(const crn_ancestry *ancestry, uint64_t id) {
    size_t index = 0;
    while (index < ancestry->count && ancestry->stretches[index].id != id)
        index++;
    return index;
}

bool crn_ancestry_has(const crn_ancestry *ancestry, crn_stretch tip) {
    const size_t index = stretch_index(ancestry, tip.id);
    return index < ancestry->count && tip.saves <= ancestry->stretches[index].saves;
}

static void append_stretch(crn_ancestry *ancestry, crn_stretch added) {
    crn_stretch *stretches = ancestry->stretches;
    if (ancestry->count == CRN_MOST_STRETCHES) {
        ancestry->count--;
        memmove(stretches + 1, stretches + 2, (ancestry->count - 1) * sizeof *stretches);
    }
    stretches[ancestry->count++] = added;
}

void crn_ancestry_merge(crn_ancestry *ancestry, const crn_ancestry *other) {
    crn_stretch *stretches = ancestry->stretches;
    /* A lone stretch cannot be both first and last among others, so the next save starts another. */
    const bool keeps_last = ancestry->count > 1;
    /* From the newest, each in front of the last one added, so that a full list drops the oldest. */
    size_t behind = keeps_last ? 1 : 0;
    for (size_t i = other->count; i-- > 0;) {
        const crn_stretch added = other->stretches[i];
        const size_t index = stretch_index(ancestry, added.id);
        if (index < ancestry->count) {
            stretches[index].saves =
                added.saves > stretches[index].saves ? added.saves : stretches[index].saves;
        } else if (behind < CRN_MOST_STRETCHES / 2) {
            append_stretch(ancestry, added);
            crn_stretch *place = &stretches[ancestry->count - 1 - behind];
            memmove(place + 1, place, behind * sizeof *place);
            *place = added;
            behind += ancestry->count > 1;
            ancestry->is_continuing = ancestry->is_continuing && keeps_last;
        }
    }
}

uint16_t crn_device_hash(const char *device) {
    return (uint16_t)crn_hash(crn_span_of(device));
}

bool crn_is_detour(crn_stretch stretch) {
    return stretch.id >> DEVICE_MARK_SHIFT == DETOUR_MARK;
}

bool crn_names_a_device(crn_stretch stretch) {
    return stretch.id >> DEVICE_MARK_SHIFT == DEVICE_MARK || crn_is_detour(stretch);
}

bool crn_is_other_devices(crn_stretch stretch, const char *device) {
    return crn_names_a_device(stretch) &&
           (uint16_t)(stretch.id >> DEVICE_HASH_SHIFT) != crn_device_hash(device);
}

bool crn_ancestry_add_save(crn_ancestry *ancestry, const char *device, cairn_error *error) {
    if (!ancestry->is_continuing) {
        uint64_t bits = 0;
        if (!crn_random_bytes((uint8_t *)&bits, sizeof bits, error))
            return false;
        const uint64_t mark = ancestry->next_is_detour ? DETOUR_MARK : DEVICE_MARK;
        const uint64_t marked = mark << DEVICE_MARK_SHIFT |
                                (uint64_t)crn_device_hash(device) << DEVICE_HASH_SHIFT |
                                bits >> (64 - DEVICE_HASH_SHIFT);
        append_stretch(ancestry, (crn_stretch){.id = device[0] ? marked : bits >> 1});
        ancestry->is_continuing = true;
        ancestry->next_is_detour = false;
    }
    ancestry->stretches[ancestry->count - 1].saves++;
    return true;
}

cairn_relation cairn_slot_relation(const cairn_slot *first, const cairn_slot *second) {
    crn_ancestry a;
    crn_ancestry b;
    crn_ancestry_parse(&a, first->ancestry);
    crn_ancestry_parse(&b, second->ancestry);
    if (!a.count || !b.count)
        return CAIRN_RELATION_UNRELATED;
    const bool second_leads_to_first = crn_ancestry_has(&a, last_stretch(&b));
    if (crn_ancestry_has(&b, last_stretch(&a)))
        return second_leads_to_first ? CAIRN_RELATION_SAME : CAIRN_RELATION_ANCESTOR;
    if (second_leads_to_first)
        return CAIRN_RELATION_DESCENDANT;
    return a.stretches[0].id == b.stretches[0].id ? CAIRN_RELATION_FORK : CAIRN_RELATION_UNRELATED;
}
