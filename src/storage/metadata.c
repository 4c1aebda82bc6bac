#include "storage/metadata.h"

#include <cairn/describe.h>

#include "base/error.h"
#include "base/host.h"
#include "base/memory.h"

/* The names of these types and their properties are part of the file format. */
typedef cairn_slot_field crn_slot_field;

typedef struct crn_slot_metadata {
    const char *timestamp;
    double game_time;
    uint64_t sequence;
    bool autosave;
    const char *ancestry;
    const char *device;
    bool settled;
    const char *description;
    crn_slot_field *fields;
    size_t field_count;
    uint8_t *thumbnail;
    size_t thumbnail_size;
} crn_slot_metadata;

CAIRN_TYPE(crn_slot_field, .name = "SlotField")
    CAIRN_PROP(name)
    CAIRN_PROP(value)
CAIRN_END

CAIRN_TYPE(crn_slot_metadata, .name = "SlotMetadata")
    CAIRN_PROP(timestamp)
    CAIRN_PROP(game_time)
    CAIRN_PROP(sequence)
    CAIRN_PROP(autosave)
    CAIRN_PROP(ancestry)
    CAIRN_PROP(device)
    CAIRN_PROP(settled)
    CAIRN_PROP(description)
    CAIRN_LIST(fields, field_count, CAIRN_OF_STRUCT(crn_slot_field))
    CAIRN_LIST(thumbnail, thumbnail_size, CAIRN_OF_VALUE, .chunk = true)
CAIRN_END

typedef struct owned_slot {
    cairn_slot slot;
    cairn_allocator allocator;
    crn_arena arena;
} owned_slot;

static bool copy_text(crn_arena *arena, const char **text) {
    *text = crn_arena_text(arena, crn_span_of(*text));
    return *text != NULL;
}

static bool copy_details(crn_arena *arena, cairn_slot_details *details) {
    const crn_span thumbnail = {details->thumbnail, details->thumbnail ? details->thumbnail_size : 0};
    details->thumbnail_size = thumbnail.size;
    details->thumbnail = thumbnail.size ? (const uint8_t *)crn_arena_text(arena, thumbnail) : NULL;
    details->field_count = details->fields ? details->field_count : 0;
    cairn_slot_field *fields = CRN_NEW(arena, cairn_slot_field, details->field_count);
    for (size_t i = 0; fields && i < details->field_count; i++) {
        fields[i] = details->fields[i];
        if (!copy_text(arena, &fields[i].name) || !copy_text(arena, &fields[i].value))
            return false;
    }
    details->fields = details->field_count ? fields : NULL;
    return fields && (details->thumbnail || !thumbnail.size) && copy_text(arena, &details->description);
}

/* Gives a shallow copy its own texts and details. */
static bool copy_parts(crn_arena *arena, cairn_slot *slot) {
    const char **texts[] = {&slot->name,     &slot->path,   &slot->timestamp,
                            &slot->problem,  &slot->game,   &slot->game_version,
                            &slot->ancestry, &slot->device, &slot->conflict_of};
    slot->conflicts = NULL;
    slot->conflict_count = 0;
    bool copied = copy_details(arena, &slot->details);
    for (size_t i = 0; copied && i < CRN_COUNT(texts); i++)
        copied = copy_text(arena, texts[i]);
    return copied;
}

bool crn_slot_add_conflict(cairn_slot *slot, const cairn_slot *side, cairn_error *error) {
    crn_arena *arena = &((owned_slot *)slot)->arena;
    const cairn_slot **sides = CRN_NEW(arena, const cairn_slot *, slot->conflict_count + 1);
    cairn_slot *copy = CRN_NEW(arena, cairn_slot, 1);
    if (!sides || !copy)
        return crn_fail_memory(error);
    *copy = *side;
    copy->conflict_of = slot->name;
    if (!copy_parts(arena, copy))
        return crn_fail_memory(error);
    for (size_t i = 0; i < slot->conflict_count; i++)
        sides[i] = slot->conflicts[i];
    sides[slot->conflict_count++] = copy;
    slot->conflicts = sides;
    return true;
}

bool crn_slot_set_conflict_of(cairn_slot *slot, const char *name, cairn_error *error) {
    if (!copy_text(&((owned_slot *)slot)->arena, &name))
        return crn_fail_memory(error);
    slot->conflict_of = name;
    return true;
}

cairn_slot *crn_slot_copy(const cairn_allocator *allocator, const cairn_slot *from, cairn_error *error) {
    owned_slot *owned = crn_allocate(allocator, sizeof *owned);
    if (!owned) {
        (void)crn_fail_memory(error);
        return NULL;
    }
    *owned = (owned_slot){*from, *allocator, {.allocator = &owned->allocator}};
    cairn_slot *slot = &owned->slot;
    if (copy_parts(&owned->arena, slot))
        return slot;
    cairn_slot_free(slot);
    (void)crn_fail_memory(error);
    return NULL;
}

void cairn_slot_free(cairn_slot *slot) {
    if (!slot)
        return;
    owned_slot *owned = (owned_slot *)slot;
    const cairn_allocator allocator = owned->allocator;
    crn_arena_free(&owned->arena);
    crn_release(&allocator, owned);
}

void cairn_slot_list_free(cairn_slot_list *list) {
    if (!list)
        return;
    for (size_t i = 0; i < list->count; i++)
        cairn_slot_free(list->slots[i]);
    crn_release(&list->allocator, list->slots);
    *list = (cairn_slot_list){0};
}

const char *cairn_slot_find_field(const cairn_slot *slot, const char *name) {
    for (size_t i = 0; i < slot->details.field_count; i++)
        if (strcmp(slot->details.fields[i].name, name) == 0)
            return slot->details.fields[i].value;
    return NULL;
}

bool crn_metadata_capture(cairn_context *context, cairn_image *image, const cairn_slot *slot,
                          cairn_error *error) {
    const cairn_slot_details *details = &slot->details;
    const crn_slot_metadata metadata = {
        .timestamp = slot->timestamp,
        .game_time = details->game_time,
        .sequence = slot->sequence,
        .autosave = slot->is_autosave,
        .ancestry = slot->ancestry,
        .device = slot->device[0] ? slot->device : NULL,
        .settled = slot->is_settled,
        .description = details->description[0] ? details->description : NULL,
        .fields = (crn_slot_field *)details->fields,
        .field_count = details->field_count,
        .thumbnail = (uint8_t *)details->thumbnail,
        .thumbnail_size = details->thumbnail_size,
    };
    return cairn_capture(context, image, CAIRN_NAMED_IN_PLACE("metadata", crn_slot_metadata, metadata),
                         &(cairn_save_options){.package = CAIRN_METADATA_PACKAGE}, error);
}

static void *allocate_for_metadata(void *arena, size_t size) {
    return crn_arena_array(arena, 1, size);
}

cairn_slot *crn_metadata_restore(cairn_context *context, const cairn_image *image, const cairn_slot *place,
                                 cairn_error *error) {
    const cairn_allocator *allocator = &crn_context_host(context)->allocator;
    crn_arena arena = {.allocator = allocator};
    const cairn_load_options options = {.package = CAIRN_METADATA_PACKAGE,
                                        .unknown = CAIRN_UNKNOWN_DROP,
                                        .default_missing_roots = true,
                                        .allocator = &(cairn_allocator){allocate_for_metadata, NULL, &arena}};
    crn_slot_metadata metadata = {0};
    const bool restored =
        !cairn_image_has(image, CAIRN_METADATA_PACKAGE) ||
        cairn_restore(context, image, CAIRN_NAMED_IN_PLACE("metadata", crn_slot_metadata, metadata), &options,
                      error);
    cairn_forget_all(context);
    const cairn_image_info info = cairn_image_get_info(image);
    cairn_slot slot = *place;
    slot.is_readable = true;
    slot.game = info.game;
    slot.game_version = info.game_version;
    slot.format_version = info.format_version;
    slot.revision = info.revision;
    slot.format = info.format;
    slot.timestamp = metadata.timestamp;
    slot.sequence = metadata.sequence;
    slot.is_autosave = metadata.autosave;
    slot.ancestry = metadata.ancestry;
    slot.device = metadata.device;
    slot.is_settled = metadata.settled;
    slot.is_edited = info.edited;
    slot.details = (cairn_slot_details){.description = metadata.description,
                                        .game_time = metadata.game_time,
                                        .thumbnail = metadata.thumbnail,
                                        .thumbnail_size = metadata.thumbnail_size,
                                        .fields = metadata.fields,
                                        .field_count = metadata.field_count};
    cairn_slot *copy = restored ? crn_slot_copy(allocator, &slot, error) : NULL;
    crn_arena_free(&arena);
    return copy;
}
