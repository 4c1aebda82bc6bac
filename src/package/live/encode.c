#include "package/live/encode.h"

#include "base/error.h"
#include "package/image/schema_codec.h"
#include "package/live/baseline_facts.h"
#include "package/live/encode_anchors.h"
#include "package/live/encode_named.h"
#include "package/live/smart_pointers.h"
#include "reflect/types/names.h"

crn_outcome crn_encode_failed(const crn_encoder *encoder, const crn_frame *frame) {
    crn_fail_in_frame(encoder->context, frame, encoder->error);
    return CRN_FAILED;
}

static crn_outcome changed_if(bool differs) {
    return differs ? CRN_CHANGED : CRN_SAME;
}

static bool run_codec(const crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                      cairn_plain *coded) {
    *coded = (cairn_plain){0};
    if (crn_is_zero(value, node->size))
        return true;
    if (!node->codec->encode(node->codec->user, value, coded, encoder->error))
        return crn_fail(encoder->error, CAIRN_ERROR_REFUSED, "its codec refused the value");
    if (encoder->review)
        crn_review_coded(encoder->review, node, coded);
    return true;
}

bool crn_read_scalar(const crn_encoder *encoder, const crn_node *node, const uint8_t *value, uint64_t *word) {
    if (node->form != CAIRN_I_FORM_CODEC) {
        *word = crn_load_number(node->number, value);
        *word = node->kind == CRN_BOOL ? *word != 0 : *word;
        return true;
    }
    cairn_plain coded;
    const bool done = run_codec(encoder, node, value, &coded);
    memcpy(word, node->kind == CRN_F64 ? (const void *)&coded.real : (const void *)&coded.integer,
           sizeof *word);
    return done;
}

static bool read_name(const crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                      crn_span *text) {
    const uintptr_t address = (uintptr_t)crn_load_pointer(value);
    if (!address)
        return true;
    if (node->form == CAIRN_I_FORM_TYPE) {
        const size_t id = crn_map_get(&encoder->context->by_function, address);
        const crn_class *type = id == CRN_ABSENT ? NULL : crn_class_at(encoder->context, id);
        if (!type || crn_closure_type(encoder->closure, type) == CRN_NONE)
            return crn_fail(encoder->error, CAIRN_ERROR_POINTER, "it names a type that is not registered");
        *text = crn_span_of(type->options.name);
        return true;
    }
    if (!crn_names_refresh(node->names, encoder->context->operation, encoder->error))
        return false;
    const crn_enum_name *name = crn_names_by_value(node->names, address);
    *text = crn_span_of(name ? name->name : NULL);
    return name || crn_fail(encoder->error, CAIRN_ERROR_POINTER,
                            "it points at something that %s does not list", node->names->name);
}

static bool read_index(crn_encoder *encoder, const crn_node *node, const uint8_t *value, crn_span *text) {
    if (!crn_names_refresh(node->names, encoder->context->operation, encoder->error))
        return false;
    *text = crn_spell_index(node, crn_load_number(node->index, value), &encoder->numeral);
    return true;
}

static bool read_link(crn_encoder *encoder, const uint8_t *value, crn_span *text) {
    const char *package = (const char *)value + offsetof(cairn_link, package);
    const char *object = (const char *)value + offsetof(cairn_link, object);
    if (!*package && !*object)
        return true;
    crn_buffer_clear(&encoder->path);
    crn_put_format(&encoder->path, "%.*s:%.*s", CAIRN_NAME_SIZE, package, CAIRN_NAME_SIZE, object);
    *text = crn_buffer_span(&encoder->path);
    if (encoder->path.failed)
        return crn_fail_memory(encoder->error);
    cairn_link checked;
    return crn_parse_link(*text, &checked, encoder->error);
}

bool crn_read_text(crn_encoder *encoder, const crn_node *node, const uint8_t *value, crn_span *text) {
    *text = (crn_span){NULL, 0};
    cairn_plain coded;
    const uint8_t *end;
    switch (node->form) {
    case CAIRN_I_FORM_STRING:
        *text = crn_span_of((const char *)crn_load_pointer(value));
        return true;
    case CAIRN_I_FORM_MANAGED_TEXT:
        *text = crn_managed_text(node, value);
        return true;
    case CAIRN_I_FORM_TEXT:
        end = memchr(value, 0, node->size);
        *text = (crn_span){value, end ? (size_t)(end - value) : 0};
        return end ||
               crn_fail(encoder->error, CAIRN_ERROR_RANGE,
                        "its text has no terminator; use CAIRN_BYTES if all %zu bytes count", node->size);
    case CAIRN_I_FORM_BYTES:
        for (*text = (crn_span){value, node->size}; text->size && !value[text->size - 1];)
            text->size--;
        return true;
    case CAIRN_I_FORM_CODEC:
        if (!run_codec(encoder, node, value, &coded))
            return false;
        *text = (crn_span){(const uint8_t *)coded.text, coded.text ? coded.size : 0};
        return true;
    case CAIRN_I_FORM_INDEX:
        return read_index(encoder, node, value, text);
    case CAIRN_I_FORM_LINK:
        return read_link(encoder, value, text);
    default:
        return read_name(encoder, node, value, text);
    }
}

static crn_outcome encode_text(crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                               const uint8_t *base, const crn_frame *frame) {
    crn_span text;
    if (!crn_read_text(encoder, node, value, &text))
        return crn_encode_failed(encoder, frame);
    if (node->kind == CRN_KEY) {
        crn_encode_key(encoder, text);
        return changed_if(memcmp(value, base, node->size) != 0);
    }
    crn_put_string(encoder->out, text);
    if (encoder->out->failed || memcmp(value, base, node->size) == 0)
        return CRN_SAME;
    /* The next read may reuse the text's memory, so the comparison is with what was written. */
    const crn_span written = {text.data ? encoder->out->data + encoder->out->size - text.size : NULL,
                              text.size};
    crn_span inherited;
    if (!crn_read_text(encoder, node, base, &inherited))
        return crn_encode_failed(encoder, frame);
    return changed_if(written.data && inherited.data ? !crn_span_equal(written, inherited)
                                                     : written.data != inherited.data);
}

static crn_outcome encode_index(crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                                const uint8_t *base, const crn_frame *frame) {
    crn_span text = {NULL, 0};
    if (encoder->walk && !read_index(encoder, node, value, &text))
        return crn_encode_failed(encoder, frame);
    crn_encode_key(encoder, text);
    if (!encoder->walk)
        return CRN_SAME;
    return changed_if(crn_load_number(node->index, value) != crn_load_number(node->index, base) ||
                      !crn_may_inherit_index(encoder, frame));
}

static crn_outcome encode_managed_text(const crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                                       const uint8_t *base) {
    const crn_span text = crn_managed_text(node, value);
    crn_put_string(encoder->out, text);
    return changed_if(encoder->walk ? !crn_span_equal(text, crn_managed_text(node, base)) : text.size != 0);
}

static crn_outcome encode_word(const crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                               const uint8_t *base, const crn_frame *frame) {
    uint64_t word;
    uint64_t inherited;
    if (!crn_read_scalar(encoder, node, value, &word) || !crn_read_scalar(encoder, node, base, &inherited))
        return crn_encode_failed(encoder, frame);
    crn_put_scalar(encoder->out, node->kind, word);
    return changed_if(word != inherited);
}

static crn_ref refer_to_object(const crn_encoder *encoder, const uint8_t *object) {
    const crn_datum *datum = crn_datum_at(encoder->context, object);
    if (datum)
        return (crn_ref){
            CRN_REF_IMPORT, crn_writer_import(encoder->writer, crn_span_of(datum->name)), {NULL, 0}};
    return (crn_ref){CRN_REF_LOCAL, crn_identity_slot(encoder->walk->identities, object)->serial, {NULL, 0}};
}

bool crn_refer(crn_encoder *encoder, const uint8_t *target, const crn_class *type, size_t size, bool needed,
               crn_ref *ref) {
    const cairn_context *context = encoder->context;
    const crn_identity *mark = crn_walk_mark(encoder->walk, target);
    if (mark && type && mark->found_as == type->id) {
        *ref = (crn_ref){CRN_REF_LOCAL, mark->serial, {NULL, 0}};
        return true;
    }
    const crn_datum *datum = crn_datum_at(context, target);
    const crn_class *found = datum ? datum->type
                             : mark && mark->found_as < CRN_MOST_CLASSES
                                 ? crn_class_at(context, mark->found_as)
                                 : NULL;
    *ref = (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
    if (found && type && crn_is_a(found, type)) {
        *ref = refer_to_object(encoder, target);
        return true;
    }
    const crn_region *region = crn_regions_find(encoder->walk, target);
    const crn_path_fate outcome =
        region ? crn_find_saved_path(encoder->walk, region, (crn_interior){target, type, size, needed},
                                     &encoder->path, &encoder->run)
               : CRN_PATH_MISSING;
    if (outcome == CRN_PATH_FAILED)
        return crn_fail_memory(encoder->error);
    if (outcome == CRN_PATH_FOUND) {
        if (crn_may_pin(encoder, region))
            encoder->run.size = 0;
        *ref = refer_to_object(encoder, region->owner);
        ref->text = encoder->path.size ? crn_buffer_span(&encoder->path) : ref->text;
        return crn_pin_target(encoder, region, target);
    }
    if (!needed || (mark && mark->found_as == CRN_MARK_LEFT_OUT))
        return true;
    if (outcome == CRN_PATH_UNSAVED)
        return crn_fail(encoder->error, CAIRN_ERROR_POINTER,
                        "its target is in an element, an arm or a property that is not saved");
    found = region && !region->path ? region->node->target : found;
    if (!found && !region)
        return crn_fail(encoder->error, CAIRN_ERROR_POINTER, "its target is not among the saved objects");
    return crn_fail(encoder->error, CAIRN_ERROR_POINTER,
                    "its target overlaps %s %s, which has no described %s there", found ? "a" : "the array",
                    found ? found->options.name : region->path + 1, type ? type->options.name : "number");
}

/* A reference equals its baseline's only if both are null or name the same mounted object or sentinel. */
static crn_outcome encode_pointer(crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                                  const uint8_t *inherited, const crn_frame *frame) {
    const uint8_t *target = crn_load_pointer(value);
    const crn_member *member = node->member;
    const crn_enum_name *sentinel =
        target && member->sentinels ? crn_names_by_value(member->sentinels, (uintptr_t)target) : NULL;
    crn_ref ref = {CRN_REF_NULL, 0, {NULL, 0}};
    if (!encoder->walk)
        inherited = target = NULL;
    else if (sentinel)
        ref = (crn_ref){CRN_REF_SENTINEL, 0, crn_span_of(sentinel->name)};
    else if (target && !crn_refer(encoder, target, node->target, node->count,
                                  node->kind == CRN_REF || member->options.required, &ref))
        return crn_encode_failed(encoder, frame);
    if (target && ref.kind == CRN_REF_NULL && member->options.required) {
        crn_error_set(encoder->error, CAIRN_ERROR_POINTER,
                      "its target is required, but the filter leaves it out");
        return crn_encode_failed(encoder, frame);
    }
    if (target && ref.kind == CRN_REF_NULL && encoder->review &&
        !CRN_FEATURE(encoder->context, crn_review_lost_pointer)(encoder->review, encoder->walk, value, frame))
        return crn_encode_failed(encoder, frame);
    crn_encode_ref(encoder, ref, node->target);
    if (ref.kind == CRN_REF_NULL)
        return changed_if(inherited != NULL);
    return changed_if(target != inherited || !encoder->inherits || ref.kind == CRN_REF_LOCAL);
}

static bool read_dynamic(crn_encoder *encoder, const cairn_value *value, crn_dynamic *dynamic) {
    const uint8_t *target = crn_value_target(value);
    *dynamic = (crn_dynamic){.kind = value->kind <= CAIRN_VALUE_BYTES ? (crn_dynamic_kind)value->kind
                                                                      : CRN_DYNAMIC_NULL};
    if (value->kind == CAIRN_VALUE_BOOL)
        dynamic->word = value->as.boolean;
    else if (value->kind == CAIRN_VALUE_INTEGER || value->kind == CAIRN_VALUE_FLOAT)
        memcpy(&dynamic->word, &value->as, sizeof dynamic->word);
    else if (value->kind == CAIRN_VALUE_STRING || value->kind == CAIRN_VALUE_BYTES)
        dynamic->text = value->as.text.data
                            ? (crn_span){(const uint8_t *)value->as.text.data, value->as.text.size}
                            : crn_span_of("");
    if (!target || !encoder->walk)
        return value->kind <= CAIRN_VALUE_OBJECT ||
               crn_fail(encoder->error, CAIRN_ERROR_RANGE, "%d is not a kind of value", (int)value->kind);
    const crn_class *type = crn_find_class(encoder->context, crn_type_of_target(encoder->context, value));
    if (!crn_refer(encoder, target, type, 0, true, &dynamic->ref))
        return false;
    dynamic->kind = dynamic->ref.kind == CRN_REF_NULL ? CRN_DYNAMIC_NULL : CRN_DYNAMIC_REF;
    return !dynamic->ref.text.data ||
           crn_fail(encoder->error, CAIRN_ERROR_POINTER,
                    "a dynamic value can refer to a whole object, but not to a part of one");
}

static crn_outcome encode_dynamic(crn_encoder *encoder, const uint8_t *value, const uint8_t *base,
                                  const crn_frame *frame) {
    cairn_value values[2];
    crn_dynamic now;
    crn_dynamic before;
    memcpy(&values[0], value, sizeof *values);
    memcpy(&values[1], base, sizeof *values);
    if (!read_dynamic(encoder, &values[0], &now))
        return crn_encode_failed(encoder, frame);
    crn_put_dynamic(encoder->out, &now);
    if (values[1].kind > CAIRN_VALUE_BYTES)
        return changed_if(!encoder->inherits || now.ref.kind != CRN_REF_IMPORT ||
                          values[0].as.list != values[1].as.list);
    read_dynamic(encoder, &values[1], &before);
    return changed_if(now.kind != before.kind || now.word != before.word ||
                      !crn_span_equal(now.text, before.text));
}

static crn_outcome encode_bitset(const crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                                 const uint8_t *base) {
    size_t count = 0;
    const size_t position = encoder->out->size;
    crn_put_byte(encoder->out, 0);
    for (size_t byte = 0; byte < node->size; byte++)
        for (unsigned bits = value[byte]; bits; bits &= bits - 1, count++)
            crn_put_scalar(encoder->out, CRN_I32, byte * 8 + crn_lowest_bit(bits));
    crn_patch_varint(encoder->out, position, CRN_LIST_FIRST_COUNT + count);
    return changed_if(memcmp(value, base, node->size) != 0);
}

crn_outcome crn_encode_value(crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                             const uint8_t *base, crn_frame *frame) {
    if (node->pointer)
        return CRN_FEATURE(encoder->context, crn_encode_smart_pointer)(encoder, node, value, base, frame);
    if (node->text)
        return encode_managed_text(encoder, node, value, base);
    if (crn_is_reference(node->kind))
        return encode_pointer(encoder, node, value, crn_load_pointer(base), frame);
    if (node->kind == CRN_STRUCT)
        return crn_encode_struct(encoder, node->target, value, base, frame, false);
    if (node->kind <= CRN_F64)
        return encode_word(encoder, node, value, base, frame);
    if (node->form == CAIRN_I_FORM_INDEX)
        return encode_index(encoder, node, value, base, frame);
    if (crn_is_stringlike(node->kind))
        return encode_text(encoder, node, value, base, frame);
    if (node->kind == CRN_DYNAMIC)
        return encode_dynamic(encoder, value, base, frame);
    if (node->form == CAIRN_I_FORM_BITSET)
        return encode_bitset(encoder, node, value, base);
    return CRN_FEATURE(encoder->context, crn_encode_sequence)(encoder, node, value, base, frame);
}

static bool record_defaults_once(cairn_context *context, crn_closure *closure, cairn_error *error) {
    if (closure->schema_bytes.size)
        return true;
    crn_buffer record = {.allocator = &context->host.allocator};
    crn_encoder encoder = {
        .context = context, .error = error, .closure = closure, .out = &record, .path = record};
    crn_container_scope containers;
    crn_open_container_scope(context, &containers);
    for (uint32_t t = 0; t < closure->schema.type_count && error->code == CAIRN_OK; t++) {
        const crn_class *type = crn_closure_class(closure, t);
        crn_buffer_clear(&record);
        if (crn_encode_struct(&encoder, type, type->defaults, context->zeros, NULL, false) == CRN_FAILED) {
            crn_error_prepend_path(error, "the defaults of %s", type->options.name);
            break;
        }
        const char *copy =
            record.failed ? NULL : crn_arena_text(&closure->schema.arena, crn_buffer_span(&record));
        closure->schema.types[t].defaults = (crn_span){(const uint8_t *)copy, copy ? record.size : 0};
        if (!copy)
            (void)crn_fail_memory(error);
    }
    crn_close_container_scope(context, &containers);
    crn_buffer_free(&record);
    crn_buffer_free(&encoder.path);
    return error->code == CAIRN_OK && crn_store_schema(closure, error);
}

bool crn_record_defaults(cairn_context *context, crn_closure *closure, cairn_error *error) {
    return record_defaults_once(context, closure, error) && crn_state_baselines(context, closure, error);
}
