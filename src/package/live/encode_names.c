/* Keys and references as indices into the package's name table, or spelled in a type's defaults. */
#include "package/live/encode.h"
#include "reflect/types/names.h"

void crn_encode_key(const crn_encoder *encoder, crn_span key) {
    crn_buffer *out = encoder->out;
    if (encoder->writer)
        crn_put_varint(out, crn_name_draft_index(&encoder->writer->names, key, out->size));
    else
        crn_put_string(out, key);
}

/* Once many places are taken, fetching all of them in order costs less than a miss on each. */
static void prefetch_keys(crn_known_keys *known, uint32_t operation) {
    if (known->fetched_in == operation)
        return;
    known->fetched_in = operation;
    const size_t step = CRN_CACHE_LINE / sizeof *known->keys;
    for (size_t i = 0; known->count >= CRN_KNOWN_KEYS / 8 && i < CRN_KNOWN_KEYS; i += step)
        CRN_PREFETCH(&known->keys[i]);
}

/* Where the key is, or else where it should go. NULL if out of memory. */
static crn_known_key *entry_for_key(crn_encoder *encoder, const uint8_t *address) {
    crn_known_keys *known = &encoder->memo.known;
    if (!known->keys)
        known->keys = crn_allocate_array(encoder->out->allocator, CRN_KNOWN_KEYS, sizeof *known->keys);
    if (!known->keys) {
        encoder->out->failed = true;
        return NULL;
    }
    prefetch_keys(known, (uint32_t)encoder->context->operation);
    crn_known_key *first = &known->keys[crn_place_of_key(address)];
    return !first->address || first->address == address ? first : &known->keys[crn_place_of_key(address) ^ 1];
}

uint32_t crn_learn_key(crn_encoder *encoder, const crn_names *names, const uint8_t *address,
                       size_t position) {
    crn_name_draft *draft = &encoder->writer->names;
    crn_known_key *key =
        crn_names_are_fresh(names, encoder->context->operation) ? entry_for_key(encoder, address) : NULL;
    if (!key)
        return 0;
    if (key->address != address || key->names != names || key->listing != names->table.listing) {
        const crn_enum_name *name = crn_names_by_value(names, (uintptr_t)address);
        if (!name)
            return 0;
        const size_t place = crn_name_draft_learn(draft, crn_span_of(name->name));
        if (place == CRN_ABSENT)
            return crn_name_draft_use(draft, place, position);
        encoder->memo.known.count += !key->address;
        *key = (crn_known_key){address, names, .place = (uint32_t)place, .listing = names->table.listing};
    }
    key->index = crn_name_draft_use(draft, key->place, position);
    key->turn = encoder->memo.known.turn;
    if (key->index > encoder->memo.name_count)
        encoder->memo.name_count = key->index;
    return key->index;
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
    crn_known_keys known = encoder->memo.known;
    known.turn++;
    if (known.keys && (!known.turn || known.era != encoder->writer->names.era)) {
        memset(known.keys, 0, CRN_KNOWN_KEYS * sizeof *known.keys);
        known.count = 0;
    }
    known.era = encoder->writer->names.era;
    encoder->memo = (crn_memo){.known = known};
}

void crn_take_back(crn_encoder *encoder, size_t size) {
    encoder->out->size = size;
    if (!encoder->writer)
        return;
    crn_name_draft_cut(&encoder->writer->names, size);
    if (crn_name_draft_count(&encoder->writer->names) < encoder->memo.name_count)
        crn_clear_memo(encoder);
}
