#include "package/image/name_draft.h"

typedef struct known_name {
    crn_span text;
    size_t first_use;
    uint32_t index; /* 0 while it is not listed */
} known_name;

crn_name_draft crn_name_draft_empty(const cairn_allocator *allocator) {
    const crn_buffer empty = {.allocator = allocator};
    return (crn_name_draft){empty, empty, {.allocator = allocator}, {.allocator = allocator}, empty, 0};
}

void crn_name_draft_free(crn_name_draft *draft) {
    const cairn_allocator *allocator = draft->known.allocator;
    const uint32_t era = draft->era + 1;
    crn_buffer_free(&draft->known);
    crn_buffer_free(&draft->listed);
    crn_dictionary_free(&draft->by_text);
    crn_arena_free(&draft->texts);
    crn_buffer_free(&draft->scratch);
    *draft = crn_name_draft_empty(allocator);
    draft->era = era;
}

static known_name *listed_name(const crn_name_draft *draft, size_t position) {
    return &CRN_ITEMS(&draft->known, known_name)[CRN_ITEMS(&draft->listed, uint32_t)[position]];
}

size_t crn_name_draft_learn(crn_name_draft *draft, crn_span name) {
    const size_t found = crn_dictionary_get(&draft->by_text, name);
    if (found != CRN_ABSENT)
        return found;
    const size_t added = CRN_LENGTH(&draft->known, known_name);
    const known_name known = {{(const uint8_t *)crn_arena_text(&draft->texts, name), name.size}, 0, 0};
    crn_put(&draft->known, &known, sizeof known);
    const bool is_added =
        known.text.data && !draft->known.failed && crn_dictionary_put(&draft->by_text, known.text, added);
    return is_added ? added : CRN_ABSENT;
}

uint32_t crn_name_draft_use(crn_name_draft *draft, size_t place, size_t position) {
    if (place == CRN_ABSENT) {
        draft->listed.failed = true;
        return 0;
    }
    known_name *known = &CRN_ITEMS(&draft->known, known_name)[place];
    if (!known->index) {
        crn_put(&draft->listed, &(uint32_t){(uint32_t)place}, sizeof(uint32_t));
        known->index = crn_name_draft_count(draft);
        known->first_use = position;
    }
    return known->index;
}

uint32_t crn_name_draft_index(crn_name_draft *draft, crn_span name, size_t position) {
    return name.data ? crn_name_draft_use(draft, crn_name_draft_learn(draft, name), position) : 0;
}

void crn_name_draft_cut(crn_name_draft *draft, size_t size) {
    for (size_t count = crn_name_draft_count(draft);
         count && listed_name(draft, count - 1)->first_use >= size; count--) {
        listed_name(draft, count - 1)->index = 0;
        draft->listed.size -= sizeof(uint32_t);
    }
}

void crn_name_draft_reset(crn_name_draft *draft) {
    const size_t most_unused = 4096;
    if (draft->listed.failed ||
        CRN_LENGTH(&draft->known, known_name) > crn_name_draft_count(draft) + most_unused)
        crn_name_draft_free(draft);
    crn_name_draft_cut(draft, 0);
}

/* One copy, since none of its uses is in an inner loop. */
static CRN_NOINLINE void put_draft_varint(crn_buffer *out, uint32_t value) {
    crn_put_varint(out, value);
}

void crn_put_name_table(crn_buffer *out, const crn_name_draft *draft) {
    put_draft_varint(out, crn_name_draft_count(draft));
    for (size_t i = 0; i < crn_name_draft_count(draft); i++)
        crn_put_string(out, listed_name(draft, i)->text);
}

/* Takes the number out of a path, and returns it plus one; or 0 if it would not be put back the same. */
static uint32_t take_out_path_number(crn_span *path, crn_buffer *scratch) {
    const size_t start = crn_place_of_path_number(*path);
    size_t end = start;
    uint32_t number = 0;
    for (; end < path->size && path->data[end] >= '0' && path->data[end] <= '9'; end++)
        number = number * 10 + (uint32_t)(path->data[end] - '0');
    const size_t digits = end - start;
    if (!start || !digits || digits > CRN_MOST_PATH_DIGITS || (digits > 1 && path->data[start] == '0'))
        return 0;
    crn_buffer_clear(scratch);
    crn_put(scratch, path->data, start);
    crn_put(scratch, path->data + end, path->size - end);
    *path = crn_buffer_span(scratch);
    return number + 1;
}

void crn_put_indexed_ref(crn_buffer *records, crn_name_draft *draft, crn_ref ref) {
    crn_span name = ref.text;
    const size_t position = records->size;
    ref.text = (crn_span){NULL, 0};
    if (!name.data) {
        crn_put_ref(records, ref);
        return;
    }
    const bool is_path = ref.kind != CRN_REF_SENTINEL;
    const uint32_t number_plus_one = is_path ? take_out_path_number(&name, &draft->scratch) : 0;
    draft->listed.failed |= draft->scratch.failed;
    put_draft_varint(records, is_path ? CRN_HEAD_OF_PATH : CRN_HEAD_OF_SENTINEL);
    if (is_path)
        crn_put_ref(records, ref);
    put_draft_varint(records, crn_name_draft_index(draft, name, position));
    if (is_path)
        put_draft_varint(records, number_plus_one);
}
