#include "storage/ancestry.h"

#include <cairn/storage.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"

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

void crn_ancestry_print(const crn_ancestry *ancestry, char text[CRN_ANCESTRY_TEXT_SIZE]) {
    text[0] = '\0';
    for (size_t i = 0, used = 0; i < ancestry->count; i++)
        used += (size_t)snprintf(text + used, CRN_ANCESTRY_TEXT_SIZE - used, "%s%016" PRIx64 ":%" PRIu64,
                                 i ? " " : "", ancestry->stretches[i].id, ancestry->stretches[i].saves);
}

bool crn_ancestry_add_save(crn_ancestry *ancestry, cairn_error *error) {
    crn_stretch *stretches = ancestry->stretches;
    if (!ancestry->is_continuing) {
        crn_stretch started = {0};
        if (!crn_random_bytes((uint8_t *)&started.id, sizeof started.id, error))
            return false;
        if (ancestry->count == CRN_MOST_STRETCHES)
            memmove(stretches + 1, stretches + 2, (--ancestry->count - 1) * sizeof *stretches);
        stretches[ancestry->count++] = started;
        ancestry->is_continuing = true;
    }
    stretches[ancestry->count - 1].saves++;
    return true;
}

static bool leads_to(const crn_ancestry *earlier, const crn_ancestry *later) {
    const crn_stretch last = earlier->stretches[earlier->count - 1];
    for (size_t i = 0; i < later->count; i++)
        if (later->stretches[i].id == last.id)
            return last.saves <= later->stretches[i].saves;
    return false;
}

cairn_relation cairn_slot_relation(const cairn_slot *first, const cairn_slot *second) {
    crn_ancestry a;
    crn_ancestry b;
    crn_ancestry_parse(&a, first->ancestry);
    crn_ancestry_parse(&b, second->ancestry);
    if (!a.count || !b.count || a.stretches[0].id != b.stretches[0].id)
        return CAIRN_RELATION_UNRELATED;
    if (leads_to(&a, &b))
        return leads_to(&b, &a) ? CAIRN_RELATION_SAME : CAIRN_RELATION_ANCESTOR;
    return leads_to(&b, &a) ? CAIRN_RELATION_DESCENDANT : CAIRN_RELATION_FORK;
}
