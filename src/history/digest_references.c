/* Pointers and links, as the places of their targets. */
#include "base/error.h"
#include "base/hash.h"
#include "history/digest.h"
#include "reflect/types/names.h"

/* The low bits of a reference's first word. Null is a word of 0. */
typedef enum target_sort {
    TARGET_OBJECT = 1,
    TARGET_ELEMENT,
    TARGET_PART,
    TARGET_MOUNTED,
    TARGET_SENTINEL,
    TARGET_ELSEWHERE
} target_sort;

enum {
    TARGET_SORT_BITS = 3
};

static void digest_sort(crn_digester *job, target_sort sort, uint32_t place) {
    crn_digest_word(job, (uint64_t)place << TARGET_SORT_BITS | sort);
}

static void digest_owner(crn_digester *job, target_sort sort, uint32_t serial_in_walk) {
    digest_sort(job, sort, crn_place_of(&job->places, serial_in_walk));
}

/* The commonest pointer into something, which needs no path to be spelled out. */
static bool digest_as_element(crn_digester *job, const uint8_t *target, const crn_class *type) {
    const crn_walk *walk = job->places.walk;
    const crn_region *region = job->last_region;
    if (!region || (uintptr_t)target - region->start >= region->size)
        region = crn_regions_find(walk, target);
    if (!region || !region->path || region->node->kind == CRN_MAP)
        return false;
    const crn_node *element = region->node->element;
    const size_t offset = (size_t)((uintptr_t)target - region->start);
    const uint32_t owner = crn_identity_slot(walk->identities, region->owner)->serial;
    if (!owner || element->kind != CRN_STRUCT || element->target != type || offset % element->size)
        return false;
    if (region != job->last_region)
        job->last_region_word = crn_hash(crn_span_of(region->path));
    job->last_region = region;
    digest_owner(job, TARGET_ELEMENT, owner);
    crn_digest_word(job, job->last_region_word + region->first_index + offset / element->size);
    return true;
}

static const crn_datum *datum_around(const crn_digester *job, const uint8_t *target) {
    const crn_datum *datum = crn_datum_at(job->reader.context, target);
    return datum ? datum
                 : crn_datum_at(job->reader.context, crn_regions_find(job->places.walk, target)->owner);
}

bool crn_digest_target(crn_digester *job, const uint8_t *target, const crn_class *type, size_t size,
                       bool needed) {
    if (CRN_UNLIKELY(job->reads_baseline) && !crn_datum_at(job->reader.context, target)) {
        job->is_changeable = true;
        return true;
    }
    const crn_identity *mark = crn_walk_mark(job->places.walk, target);
    if (mark && type && mark->found_as < CRN_MOST_CLASSES &&
        (mark->found_as == type->id || crn_is_a(crn_class_at(job->reader.context, mark->found_as), type))) {
        digest_owner(job, TARGET_OBJECT, mark->serial);
        return true;
    }
    if (digest_as_element(job, target, type))
        return true;
    crn_ref ref;
    if (!crn_refer(&job->reader, target, type, size, needed, &ref))
        return false;
    if (ref.kind == CRN_REF_NULL) {
        crn_digest_word(job, 0);
        return true;
    }
    if (ref.kind == CRN_REF_LOCAL) {
        digest_owner(job, TARGET_PART, ref.target);
    } else {
        digest_sort(job, TARGET_MOUNTED, 0);
        crn_digest_word(job, crn_hash(crn_span_of(datum_around(job, target)->name)));
    }
    crn_digest_word(job, crn_hash(ref.text));
    return true;
}

bool crn_digest_pointer(crn_digester *job, const crn_node *node, const uint8_t *value) {
    const uint8_t *target = crn_pointer_target(node, value);
    const crn_member *member = node->member;
    if (!target) {
        crn_digest_word(job, 0);
        return true;
    }
    const crn_enum_name *sentinel =
        member->sentinels ? crn_names_by_value(member->sentinels, (uintptr_t)target) : NULL;
    if (!sentinel)
        return crn_digest_target(job, target, node->target, node->count,
                                 node->kind == CRN_REF || member->options.required);
    digest_sort(job, TARGET_SENTINEL, 0);
    crn_digest_word(job, crn_hash(crn_span_of(sentinel->name)));
    return true;
}

bool crn_digest_link(crn_digester *job, const crn_node *node, const uint8_t *value) {
    crn_span text;
    uint32_t place = 0;
    if (!crn_read_text(&job->reader, node, value, &text))
        return false;
    if (!text.data) {
        crn_digest_word(job, 0);
        return true;
    }
    const char *object = (const char *)value + offsetof(cairn_link, object);
    job->is_changeable = true;
    if (!job->reads_baseline && !crn_place_of_name(&job->places, crn_span_of(object), &place))
        return false;
    /* The package counts either way: the graph does not say which package it is. */
    if (place)
        text.size -= strlen(object);
    digest_sort(job, place ? TARGET_OBJECT : TARGET_ELSEWHERE, place);
    crn_digest_word(job, crn_hash(text));
    return true;
}
