#include "package/tree/dynamic.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "reflect/schema/path_syntax.h"

const crn_shape crn_keyed_shape = {.kind = CRN_MAP};

uint32_t crn_anonymous_target(const crn_document *document, crn_ref ref) {
    const uint32_t index = ref.text.data ? CRN_NONE : crn_target_of(document, ref);
    return index != CRN_NONE && crn_is_anonymous(document, index) ? index : CRN_NONE;
}

static void put_table_key(crn_buffer *out, const crn_document *document, crn_dynamic key,
                          uint32_t *anonymous) {
    crn_buffer_clear(out);
    if (document && crn_anonymous_target(document, key.ref) != CRN_NONE) {
        crn_put_byte(out, 0);
        crn_put_varint(out, (*anonymous)++);
    } else if (key.ref.kind == CRN_REF_IMPORT) {
        crn_put_byte(out, 2);
        crn_put_string(out, key.text);
    } else {
        crn_put_dynamic(out, &key);
    }
}

const crn_value *crn_entries_by_key(crn_model *model, const crn_document *document,
                                    const crn_value *entries) {
    crn_value *map = crn_value_new(model, CRN_FORM_DIRECT, entries->count);
    crn_buffer key = {.allocator = &model->host->allocator};
    crn_dictionary uses = {.allocator = &model->host->allocator};
    uint32_t anonymous = 0;
    for (uint32_t i = 0; map && i < entries->count && crn_model_ok(model); i++) {
        const crn_item *entry = &entries->items[i];
        put_table_key(&key, document, crn_entry_part(entry->value, CRN_KEY_FIELD)->leaf, &anonymous);
        crn_span name = crn_model_text(model, crn_buffer_span(&key));
        /* A key that is used again is told apart by a count after it. */
        const size_t earlier = crn_dictionary_get(&uses, name) + 1;
        const bool counted = crn_dictionary_put(&uses, name, earlier);
        if (earlier) {
            crn_put_varint(&key, earlier);
            name = crn_model_text(model, crn_buffer_span(&key));
        }
        if (!counted || key.failed)
            (void)crn_fail_memory(model->error);
        crn_value_add(map, entry->index, name, entry->value);
    }
    crn_dictionary_free(&uses);
    crn_buffer_free(&key);
    return map && crn_model_ok(model) ? map : &crn_zero;
}

bool crn_is_key_a_step(const crn_value *entry) {
    const crn_dynamic *key = &crn_entry_part(entry, CRN_KEY_FIELD)->leaf;
    const uint64_t largest_in_a_path = 999999999999999999U;
    return key->kind == CRN_DYNAMIC_STRING ||
           (key->kind == CRN_DYNAMIC_INTEGER && key->word <= largest_in_a_path);
}

void crn_put_entry_step(crn_buffer *out, const crn_value *entry, uint32_t index) {
    const crn_dynamic *key = &crn_entry_part(entry, CRN_KEY_FIELD)->leaf;
    if (key->kind == CRN_DYNAMIC_STRING)
        crn_put_step(
            out, &(crn_step){crn_is_identifier(key->text) ? CRN_STEP_NAME : CRN_STEP_KEY, key->text, 0, 0});
    else if (crn_is_key_a_step(entry))
        crn_put_step(out, &(crn_step){CRN_STEP_INDEX, CRN_NO_NAME, key->word, 0});
    else
        crn_put_format(out, ".entries[%" PRIu32 "].value", index);
}
