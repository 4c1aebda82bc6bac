/* Finds the bits of each struct that nothing accounts for. Bits are numbered in the order in which the
 * compiler hands them to bitfields. */
#include "reflect/types/audit.h"

#include "base/error.h"
#include "reflect/types/access.h"
#include "reflect/types/describe.h"

typedef struct auditor {
    cairn_context *context;
    void (*found)(void *user, const cairn_gap *gap);
    void *user;
    crn_buffer queue;    /* const crn_class * */
    bool *queued;        /* by class id */
    crn_buffer findings; /* text */
} auditor;

/* What lies on either side of a gap. */
typedef struct adjacent_members {
    const char *before;
    size_t before_end; /* in bits */
    size_t alignment;  /* the strictest that starts where the gap ends */
    bool is_inexact;   /* one is inside a union, a nested struct or a bitfield's unit, of unknown alignment */
} adjacent_members;

#ifdef _WIN32
#define BITFIELDS_FILL_UNITS true
#else
#define BITFIELDS_FILL_UNITS false
#endif

static bool has_bit(const uint8_t *bytes, size_t bit) {
    return bytes[bit / 8] >> (CRN_BIG_ENDIAN ? 7 - bit % 8 : bit % 8) & 1;
}

static size_t end_of_bits(const uint8_t *bytes, size_t size) {
    size_t end = size * 8;
    while (end && !has_bit(bytes, end - 1))
        end--;
    return end;
}

/* An embedded struct counts whole, since its own gaps are reported under its own name. */
static void account(const crn_class *type, uint8_t *known) {
    memcpy(known, type->mask, type->size);
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        const cairn_extent *const sides[] = {member->node->width, member->node->height};
        for (size_t side = 0; member->node->exists && side < CRN_COUNT(sides); side++)
            if (sides[side])
                memset(known + sides[side]->offset, 0xFF, sides[side]->number.size);
        if (!crn_bitfield_of(member->node).bits)
            memset(known + member->offset, 0xFF,
                   member == type->trailing ? type->size - member->offset : member->node->size);
    }
    for (size_t i = 0; i < CRN_LENGTH(&type->skips, crn_skip); i++) {
        const crn_skip *skip = &CRN_ITEMS(&type->skips, crn_skip)[i];
        for (size_t byte = 0; byte < skip->size; byte++)
            known[skip->offset + byte] |= skip->bits_size ? skip->bits[byte] : 0xFF;
    }
}

static void meet(adjacent_members *around, size_t start, size_t end, const crn_skip *part, bool is_inexact) {
    const size_t part_end =
        part->offset * 8 + (part->bits_size ? end_of_bits(part->bits, part->size) : part->size * 8);
    if (part->size && part_end <= start && part_end > around->before_end) {
        around->before = part->name;
        around->before_end = part_end;
    }
    if (part_end == start)
        around->is_inexact |= is_inexact || (part->bits_size && BITFIELDS_FILL_UNITS);
    if (part->offset * 8 == end) {
        around->is_inexact |= is_inexact || part->bits_size;
        around->alignment = part->alignment > around->alignment ? part->alignment : around->alignment;
    }
}

static adjacent_members members_around(const crn_class *type, size_t start, size_t end) {
    adjacent_members around = {.alignment = end == type->size * 8 ? type->alignment : 1};
    size_t strictest = 1;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        crn_skip part = {member->options.name, member->offset, member->node->size, member->alignment, 0, {0}};
        if (crn_bitfield_of(member->node).bits) {
            part.bits_size = part.size;
            crn_store_number(crn_bitfield_of(member->node), part.bits, UINT64_MAX);
        }
        meet(&around, start, end, &part, member->is_arm || member->is_nested);
        strictest = part.alignment > strictest ? part.alignment : strictest;
        for (const crn_node *node = member->node; node; node = node->element) {
            const cairn_extent *const extents[] = {node->width, node->height, node->capacity};
            for (size_t side = 0; side < CRN_COUNT(extents); side++)
                if (extents[side] && extents[side]->offset * 8 == end &&
                    extents[side]->number.size > around.alignment)
                    around.alignment = extents[side]->number.size;
        }
    }
    for (size_t i = 0; i < CRN_LENGTH(&type->skips, crn_skip); i++) {
        const crn_skip *skip = &CRN_ITEMS(&type->skips, crn_skip)[i];
        meet(&around, start, end, skip, strchr(skip->name, '.') != NULL);
    }
    /* _Alignas on a member shows only in its struct. */
    around.is_inexact |= type->alignment > strictest && type->alignment > _Alignof(uint64_t);
    return around;
}

static cairn_gap gap_between(const crn_class *type, size_t start, size_t end) {
    const adjacent_members around = members_around(type, start, end);
    const size_t next = end / 8;
    const size_t possible = (next | type->alignment) & (0 - (next | type->alignment));
    const size_t alignment = around.is_inexact || around.alignment > possible ? possible : around.alignment;
    return (cairn_gap){.type = type->options.name,
                       .after = around.before,
                       .offset = start / 8,
                       .size = (end + 7) / 8 - start / 8,
                       .bits = end - start,
                       .may_be_padding = start && end % 8 == 0 && end - start < alignment * 8};
}

bool crn_find_gaps(const cairn_allocator *allocator, const crn_class *type,
                   void (*found)(void *user, const cairn_gap *gap), void *user) {
    uint8_t *known = crn_allocate(allocator, type->size);
    if (!known)
        return false;
    account(type, known);
    for (size_t bit = 0; bit < type->size * 8; bit++) {
        const size_t start = bit;
        while (bit < type->size * 8 && !has_bit(known, bit))
            bit++;
        if (bit > start) {
            const cairn_gap gap = gap_between(type, start, bit);
            found(user, &gap);
        }
    }
    crn_release(allocator, known);
    return true;
}

void crn_put_gap(crn_buffer *out, const cairn_gap *gap) {
    const bool in_bytes = gap->bits == gap->size * 8;
    const size_t amount = in_bytes ? gap->size : gap->bits;
    crn_put_format(out, "%zu %s%s at offset %zu", amount, in_bytes ? "byte" : "bit", amount == 1 ? "" : "s",
                   gap->offset);
    if (gap->after)
        crn_put_format(out, ", after %s", gap->after);
}

static void report_gap(void *user, const cairn_gap *gap) {
    auditor *audit = user;
    if (audit->found)
        audit->found(audit->user, gap);
    if (gap->may_be_padding)
        return;
    crn_put_format(&audit->findings, "%s%s has ", audit->findings.size ? "; " : "", gap->type);
    crn_put_gap(&audit->findings, gap);
}

static void enqueue_class(auditor *audit, const crn_class *type) {
    if (!type || audit->queued[type->id])
        return;
    audit->queued[type->id] = true;
    crn_put(&audit->queue, &type, sizeof type);
}

/* A table's entries are left out: most of each is constant, and is meant not to be saved. */
static void enqueue_mentioned(auditor *audit, const crn_class *type) {
    for (uint32_t i = 0; i < type->member_count; i++)
        for (const crn_node *node = type->members[i].node; node && node->form != CAIRN_I_FORM_TABLE_STATE;
             node = node->element)
            enqueue_class(audit, node->target);
    for (size_t id = 0; id < crn_class_count(audit->context); id++)
        if (crn_class_at(audit->context, id)->base == type)
            enqueue_class(audit, crn_class_at(audit->context, id));
}

bool cairn_audit(cairn_context *context, cairn_type type, void (*found)(void *user, const cairn_gap *gap),
                 void *user, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const crn_class *first = crn_describe(context, type, error);
    if (!first)
        return false;
    const cairn_allocator *allocator = &context->host.allocator;
    auditor audit = {.context = context,
                     .found = found,
                     .user = user,
                     .queue = {.allocator = allocator},
                     .queued = crn_allocate_array(allocator, CRN_MOST_CLASSES, sizeof(bool)),
                     .findings = {.allocator = allocator}};
    bool complete = audit.queued != NULL;
    if (complete)
        enqueue_class(&audit, first);
    for (size_t i = 0; complete && i < CRN_LENGTH(&audit.queue, const crn_class *); i++) {
        const crn_class *next = CRN_ITEMS(&audit.queue, const crn_class *)[i];
        enqueue_mentioned(&audit, next);
        complete = crn_find_gaps(allocator, next, report_gap, &audit);
    }
    const char *findings = audit.findings.size ? crn_buffer_text(&audit.findings) : NULL;
    if (!complete || audit.queue.failed || audit.findings.failed)
        (void)crn_fail_memory(error);
    else if (findings)
        crn_error_set(error, CAIRN_ERROR_DESCRIPTION, "neither a property nor skipped: %s", findings);
    crn_release(allocator, audit.queued);
    crn_buffer_free(&audit.queue);
    crn_buffer_free(&audit.findings);
    return error->code == CAIRN_OK;
}
