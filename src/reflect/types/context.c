#include "reflect/types/context.h"

#include "base/error.h"
#include "base/text.h"
#include "reflect/schema/path_syntax.h"

const crn_datum *crn_datum_need(const cairn_context *context, crn_span name, cairn_error *error) {
    const crn_datum *found = crn_datum_of(context, crn_dictionary_get(&context->datum_by_name, name));
    if (found && !found->withdrawn)
        return found;
    const uint8_t *colon = name.size ? memchr(name.data, ':', name.size) : NULL;
    const crn_span package = {name.data, colon ? (size_t)(colon - name.data) : 0};
    crn_nearest nearest = {.wanted = name};
    size_t matches = 0;
    bool mounted = false;
    for (size_t i = 0; i < CRN_LENGTH(&context->data, crn_datum *); i++) {
        const crn_datum *datum = crn_datum_of(context, i);
        const crn_span candidate = crn_span_of(datum->name);
        mounted = mounted || crn_equal_folded(package, (crn_span){candidate.data, strcspn(datum->name, ":")});
        if (!datum->withdrawn && crn_equal_folded(name, candidate)) {
            found = datum;
            matches++;
        }
    }
    if (matches == 1)
        return found;
    for (size_t i = 0; i < CRN_LENGTH(&context->data, crn_datum *); i++)
        if (!crn_datum_of(context, i)->withdrawn)
            crn_nearest_offer(&nearest, crn_span_of(crn_datum_of(context, i)->name));
    crn_error_set(error, CAIRN_ERROR_NOT_FOUND, "no data object \"%.*s\"", CRN_SHOW(name));
    if (colon && !mounted)
        crn_error_append_reason(error, ": the package \"%.*s\" is not mounted", CRN_SHOW(package));
    crn_nearest_suggest(&nearest, error);
    return NULL;
}

const char *crn_intern(cairn_context *context, crn_span text) {
    const size_t index = crn_dictionary_get(&context->string_by_text, text);
    if (index != CRN_ABSENT)
        return CRN_ITEMS(&context->string_list, const char *)[index];
    context->string_list.failed = false;
    const char *copy = crn_arena_text(&context->strings, text);
    if (!copy || !crn_reserve(&context->string_list, sizeof copy) ||
        !crn_dictionary_put(&context->string_by_text, (crn_span){(const uint8_t *)copy, text.size},
                            CRN_LENGTH(&context->string_list, const char *)))
        return NULL;
    crn_put(&context->string_list, &copy, sizeof copy);
    return copy;
}

bool crn_intern_given_name(cairn_context *context, crn_span name) {
    const char *kept = crn_intern(context, name);
    return kept &&
           (!crn_serial_of_name(name) || crn_dictionary_put(&context->numbered_names, crn_span_of(kept), 0));
}

crn_buffer crn_borrow_scratch(cairn_context *context, crn_scratch which) {
    crn_spare *spare = &context->scratch[which];
    uint8_t *data = spare->data;
    const size_t capacity = spare->capacity;
    *spare = (crn_spare){NULL, 0};
    return (crn_buffer){data, 0, capacity, &context->host.allocator, false};
}

void crn_return_scratch(cairn_context *context, crn_scratch which, crn_buffer *buffer) {
    crn_spare *spare = &context->scratch[which];
    crn_release(&context->host.allocator, spare->data);
    *spare = (crn_spare){buffer->data, buffer->capacity};
    buffer->data = NULL;
    crn_buffer_free(buffer);
}
