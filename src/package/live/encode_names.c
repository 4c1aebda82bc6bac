/* Keys and references as indices into the package's name table, or spelled in a type's defaults. */
#include "package/live/encode.h"

void crn_encode_key(const crn_encoder *encoder, crn_span key) {
    crn_buffer *out = encoder->out;
    if (encoder->writer)
        crn_put_varint(out, crn_name_draft_index(&encoder->writer->names, key, out->size));
    else
        crn_put_string(out, key);
}

void crn_memorize_key(crn_encoder *encoder, crn_known_key key) {
    crn_memo *memo = &encoder->memo;
    if (!memo->keys)
        memo->keys = crn_allocate_array(encoder->out->allocator, CRN_KNOWN_KEYS, sizeof *memo->keys);
    if (!memo->keys) {
        encoder->out->failed = true;
        return;
    }
    const size_t place = crn_place_of_key(key.address);
    memo->keys[place ^ (memo->keys[place].address != NULL)] = key;
    if (key.index > memo->name_count)
        memo->name_count = key.index;
}

void crn_encode_ref(crn_encoder *encoder, crn_ref ref, const crn_class *type) {
    crn_buffer *out = encoder->out;
    const size_t start = out->size;
    if (!encoder->writer) {
        crn_put_ref(out, ref);
        return;
    }
    crn_put_indexed_ref(out, &encoder->writer->names, ref);
    const crn_element_run run = encoder->run;
    const bool is_element = ref.kind == CRN_REF_LOCAL && ref.text.data && run.size;
    if (!is_element || out->failed || run.first_index + run.size / run.stride > CRN_LARGEST_PATH_NUMBER)
        return;
    const size_t varints_in_head = 3;
    crn_reader head = crn_reader_of((crn_span){out->data + start, out->size - start});
    for (size_t i = 0; i < varints_in_head; i++)
        crn_take_varint(&head);
    crn_known_array *array = &encoder->memo.arrays[type->id % CRN_KNOWN_ARRAYS];
    *array = (crn_known_array){.run = run, .type = type, .head_size = (size_t)(head.at - out->data) - start};
    memcpy(array->head, out->data + start, array->head_size);
    encoder->memo.name_count = crn_name_draft_count(&encoder->writer->names);
}

void crn_clear_memo(crn_encoder *encoder) {
    crn_release(encoder->out->allocator, encoder->memo.keys);
    encoder->memo = (crn_memo){0};
}

void crn_take_back(crn_encoder *encoder, size_t size) {
    encoder->out->size = size;
    if (!encoder->writer)
        return;
    crn_name_draft_cut(&encoder->writer->names, size);
    if (crn_name_draft_count(&encoder->writer->names) < encoder->memo.name_count)
        crn_clear_memo(encoder);
}
