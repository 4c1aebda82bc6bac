/* References, and the objects that they bring into being. */
#include "base/error.h"
#include "package/evolve/standing.h"
#include "package/live/decode_elements.h"
#include "package/live/managed_roots.h"
#include "package/live/remedies.h"
#include "package/live/smart_pointers.h"
#include "package/live/stale.h"
#include "reflect/types/names.h"
#include "reflect/walk/resolve.h"

const uint8_t *crn_decoder_claim(crn_decoder *decoder, uint8_t *address, const crn_class *type) {
    const size_t size = type ? type->size : sizeof(void *);
    crn_undo undo = {.address = address, .type = type};
    bool is_saved = crn_reserve(&decoder->undo, sizeof undo);
    if (is_saved && type && type->self.part_count) {
        is_saved = CRN_FEATURE(decoder->context, crn_set_parts_aside)(decoder, &undo);
    } else if (is_saved) {
        undo.saved = crn_arena_array(&decoder->passing.arena, 1, size);
        is_saved = undo.saved && memcpy(undo.saved, address, size);
    }
    if (!is_saved) {
        (void)crn_fail_memory(decoder->error);
        return NULL;
    }
    crn_put(&decoder->undo, &undo, sizeof undo);
    return undo.saved;
}

bool crn_decoder_place(crn_decoder *decoder, uint32_t index, uint8_t *address) {
    decoder->slots[index].address = address;
    if (index < decoder->reached)
        crn_put(&decoder->late, &index, sizeof index);
    return !decoder->late.failed || crn_fail_memory(decoder->error);
}

bool crn_decoder_make(crn_decoder *decoder, uint32_t index) {
    crn_slot *slot = &decoder->slots[index];
    if (slot->address)
        return true;
    uint8_t *object = crn_make_object(&decoder->lasting, slot->type,
                                      decoder->trailing_counts ? decoder->trailing_counts[index] : 0);
    return object && crn_decoder_place(decoder, index, object);
}

const crn_datum *crn_decoder_import(crn_decoder *decoder, uint32_t index, const crn_class *type,
                                    unsigned leeway) {
    if (index >= decoder->package->import_count)
        return (void)crn_fail(decoder->error, CAIRN_ERROR_DAMAGED,
                              "it refers to an import that the package does not declare"),
               NULL;
    if (decoder->imports[index])
        return decoder->imports[index];
    const crn_content content = crn_mounted_content(type, decoder->package->imports[index]);
    const crn_substitute chosen = crn_apply_remedy(decoder, &content, leeway);
    const bool is_remedied = chosen.remedy != CAIRN_REMEDY_NONE;
    if (is_remedied && !chosen.name.data)
        return NULL;
    const crn_datum *datum =
        crn_datum_need(decoder->context, is_remedied ? chosen.name : content.name, decoder->error);
    if (chosen.remedy != CAIRN_REMEDY_PLACEHOLDER)
        decoder->imports[index] = datum;
    return datum;
}

static void store_target(const crn_node *node, uint8_t *to, uint8_t *target, const crn_class *type) {
    if (node->kind != CRN_DYNAMIC) {
        crn_store_pointer(to, target);
        return;
    }
    cairn_value value = {CAIRN_VALUE_NULL, {.integer = 0}};
    if (target)
        value = (cairn_value){type->builtin == CRN_BUILTIN_LIST    ? CAIRN_VALUE_LIST
                              : type->builtin == CRN_BUILTIN_TABLE ? CAIRN_VALUE_TABLE
                                                                   : CAIRN_VALUE_OBJECT,
                              {.object = {target, type->function}}};
    memcpy(to, &value, sizeof value);
}

bool crn_lose_target(crn_decoder *decoder, const crn_node *node, uint32_t index, const crn_frame *frame) {
    const bool tolerated = !(node->member && node->member->options.required) && !decoder->rejects_unknown;
    const crn_package *package = decoder->package;
    cairn_error warning;
    cairn_error *report = tolerated ? crn_error_clear(&warning) : decoder->error;
    crn_error_set(report, CAIRN_ERROR_UNKNOWN,
                  decoder->slots[index].type ? "it points at a %s that nothing known refers to"
                                             : "it points at a %s, a type that this build does not know",
                  package->schema->types[package->objects[index].type].name);
    if (!tolerated)
        return false;
    if (!decoder->slots[index].type && decoder->context->host.warn && decoder->object != CRN_NONE) {
        crn_fail_in_frame(decoder->context, frame, report);
        crn_error_in_object(report, package, decoder->object);
        crn_warn(&decoder->context->host, report);
    }
    decoder->lost_reference = true;
    return crn_note_lost_key(decoder, node, index);
}

static bool check_target_type(const crn_decoder *decoder, const crn_node *node, const crn_class *type) {
    if (node->kind == CRN_DYNAMIC ? type->function != NULL : node->target && crn_is_a(type, node->target))
        return true;
    return crn_fail(decoder->error, CAIRN_ERROR_TYPE, "it points at a %s, not a %s", type->options.name,
                    node->target ? node->target->options.name : "value that it can hold");
}

bool crn_postpone_pointer(crn_decoder *decoder, const crn_node *node, crn_ref ref, uint8_t *to) {
    /* Until every record is read it points at zeros, because NULL may be what makes its slot vacant. */
    crn_store_pointer(to, decoder->context->zeros);
    crn_put(&decoder->fixups, &(crn_fixup){to, node, ref, decoder->object}, sizeof(crn_fixup));
    return !decoder->fixups.failed || crn_fail_memory(decoder->error);
}

static bool set_sentinel(crn_decoder *decoder, const crn_node *node, crn_ref ref, uint8_t *to) {
    const crn_content content = crn_content_of_ref(node, ref, (crn_span){NULL, 0});
    if (!content.names)
        return crn_fail(decoder->error, CAIRN_ERROR_UNKNOWN, "it has no sentinel \"%.*s\"",
                        CRN_SHOW(ref.text));
    const crn_substitute chosen = crn_apply_remedy(decoder, &content, crn_leeway_of_pointer(node));
    const crn_span wanted = chosen.remedy == CAIRN_REMEDY_NONE ? ref.text : chosen.name;
    const crn_enum_name *name =
        wanted.data ? crn_names_need(content.names, wanted, decoder->hand_written, decoder->error) : NULL;
    if (name)
        crn_store_pointer(to, crn_pointer_of(name->value));
    return decoder->error->code == CAIRN_OK;
}

static bool set_pointer(crn_decoder *decoder, const crn_node *node, crn_ref ref, uint8_t *to,
                        const crn_frame *frame) {
    crn_slot target = {NULL, NULL};
    if (!crn_bypass_unknown(decoder, node->member, CRN_NONE, &ref))
        return false;
    if (ref.kind == CRN_REF_NULL)
        return true;
    if (ref.kind == CRN_REF_SENTINEL)
        return set_sentinel(decoder, node, ref, to);
    if (ref.kind == CRN_REF_IMPORT) {
        const crn_datum *datum =
            crn_decoder_import(decoder, ref.target, node->target, crn_leeway_of_pointer(node));
        if (!datum || decoder->error->code != CAIRN_OK)
            return decoder->error->code == CAIRN_OK;
        /* A placeholder stands for the very part that a path leads to. */
        if (datum != decoder->imports[ref.target])
            ref.text = (crn_span){NULL, 0};
        target = (crn_slot){datum->address, datum->type};
    }
    const uint32_t index = ref.kind == CRN_REF_LOCAL ? crn_package_index(decoder->package, ref.target) : 0;
    if (index == CRN_NONE)
        return crn_fail(decoder->error, CAIRN_ERROR_POINTER,
                        "it refers to an object that the package does not declare");
    if (ref.kind == CRN_REF_LOCAL)
        target = decoder->slots[index];
    if (!target.type)
        return crn_lose_target(decoder, node, index, frame);
    if (!ref.text.data && !check_target_type(decoder, node, target.type))
        return false;
    if (!target.address && node->kind != CRN_WEAK) {
        if (!crn_decoder_make(decoder, index))
            return false;
        target = decoder->slots[index];
    }
    if (target.address && !ref.text.data) {
        store_target(node, to, target.address, target.type);
        return true;
    }
    return crn_postpone_pointer(decoder, node, ref, to);
}

bool crn_decode_pointer(crn_decoder *decoder, const crn_node *node, crn_ref ref, uint8_t *to,
                        crn_frame *frame) {
    if (node->pointer)
        return CRN_FEATURE(decoder->context, crn_decode_smart_pointer)(decoder, node, ref, to, frame) ||
               crn_bad_value(decoder, NULL, frame);
    const uint32_t index = ref.kind == CRN_REF_LOCAL && !ref.text.data
                               ? crn_package_index(decoder->package, ref.target)
                               : CRN_NONE;
    if (index != CRN_NONE && node->kind == CRN_REF && decoder->slots[index].type == node->target) {
        const bool made = decoder->slots[index].address || crn_decoder_make(decoder, index);
        crn_store_pointer(to, decoder->slots[index].address);
        return made;
    }
    store_target(node, to, NULL, NULL);
    return ref.kind == CRN_REF_NULL || set_pointer(decoder, node, ref, to, frame) ||
           crn_bad_value(decoder, NULL, frame);
}

/* The result lasts until the decoder next spells a path. */
static bool respell_path(crn_decoder *decoder, uint32_t object, crn_span *path) {
    crn_standing standing;
    crn_buffer_clear(&decoder->path);
    if (!crn_standing_of_path(decoder->plan, decoder->package->objects[object].type, *path, &standing,
                              &decoder->path))
        return crn_fail_memory(decoder->error);
    *path = crn_buffer_span(&decoder->path);
    return true;
}

static bool apply_fixup(crn_decoder *decoder, crn_fixup *fixup, bool avoid_callbacks) {
    const crn_ref ref = fixup->ref;
    const uint32_t index = ref.kind == CRN_REF_LOCAL ? crn_package_index(decoder->package, ref.target) : 0;
    const crn_slot owner = ref.kind == CRN_REF_LOCAL ? decoder->slots[index]
                                                     : (crn_slot){decoder->imports[ref.target]->address,
                                                                  decoder->imports[ref.target]->type};
    uint8_t *target = owner.address;
    if (!target && !crn_lose_target(decoder, fixup->node, index, NULL))
        return false;
    if (target && ref.text.data) {
        crn_resolution goal = {.context = decoder->context,
                               .error = decoder->error,
                               .path = ref.text,
                               .type = fixup->node->target,
                               .size = fixup->node->count,
                               .avoid_callbacks = avoid_callbacks};
        if (ref.kind == CRN_REF_LOCAL && !decoder->plan->identical &&
            !respell_path(decoder, index, &goal.path))
            return false;
        target = crn_resolve(&goal, owner.type, owner.address);
        if (goal.postponed)
            return true;
        if (!target && !crn_forgive_path(decoder, fixup)) {
            crn_error_append_reason(decoder->error, ", in its target %s%.*s", owner.type->options.name,
                                    CRN_SHOW(ref.text));
            return false;
        }
    }
    crn_store_pointer(fixup->slot, target);
    fixup->slot = NULL;
    return true;
}

bool crn_apply_fixups(crn_decoder *decoder, bool interior, bool avoid_callbacks) {
    if (interior && decoder->element_pointers.size &&
        !CRN_FEATURE(decoder->context, crn_set_element_pointers)(decoder, avoid_callbacks))
        return false;
    for (size_t i = 0; i < CRN_LENGTH(&decoder->fixups, crn_fixup); i++) {
        crn_fixup *fixup = &CRN_ITEMS(&decoder->fixups, crn_fixup)[i];
        decoder->object = fixup->object;
        if (fixup->slot)
            crn_store_pointer(fixup->slot, NULL);
        if (!fixup->slot || (fixup->ref.text.data != NULL) != interior ||
            apply_fixup(decoder, fixup, avoid_callbacks))
            continue;
        if (fixup->node->member)
            crn_error_prepend_path(decoder->error, ".%s", fixup->node->member->options.name);
        if (!decoder->collect || !decoder->collect(decoder))
            return false;
        fixup->slot = NULL;
    }
    return true;
}
