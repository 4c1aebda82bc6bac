#include "package/image/name_table.h"

enum {
    MOST_PATH_DIGITS = 9
};

crn_span crn_take_indexed_key(crn_reader *reader, const crn_name_table *table) {
    const uint64_t index = crn_take_varint(reader);
    if (index > table->count)
        crn_reader_fail(reader);
    return index && !reader->failed ? table->names[index - 1] : (crn_span){NULL, 0};
}

crn_indexed_ref crn_take_indexed_ref(crn_reader *reader, const crn_name_table *table) {
    const crn_reader start = *reader;
    const uint64_t head = crn_take_varint(reader);
    if (head != CRN_HEAD_OF_PATH && head != CRN_HEAD_OF_SENTINEL) {
        *reader = start;
        return (crn_indexed_ref){crn_take_ref(reader), 0};
    }
    crn_ref ref = head == CRN_HEAD_OF_PATH ? crn_take_ref(reader) : (crn_ref){.kind = CRN_REF_SENTINEL};
    const bool has_target = ref.kind != CRN_REF_NULL && !ref.text.data;
    ref.text = crn_take_indexed_key(reader, table);
    const uint64_t number_plus_one = head == CRN_HEAD_OF_PATH ? crn_take_varint(reader) : 0;
    if (!has_target || !ref.text.size || number_plus_one > CRN_LARGEST_PATH_NUMBER + 1)
        crn_reader_fail(reader);
    return reader->failed ? (crn_indexed_ref){.number_plus_one = 0}
                          : (crn_indexed_ref){ref, (uint32_t)number_plus_one};
}

static void pass_indexed_value(void *table, crn_reader *reader, crn_kind kind) {
    if (kind == CRN_KEY)
        crn_take_indexed_key(reader, table);
    else
        crn_take_indexed_ref(reader, table);
}

void crn_skip_with_names(crn_skipper *skipper, crn_name_table *table) {
    skipper->take_named = table->count ? pass_indexed_value : NULL;
    skipper->user = table;
}

void crn_pass_written_name(void *unused, crn_reader *reader, crn_kind kind) {
    (void)unused;
    const uint64_t head = crn_take_varint(reader);
    const size_t following = kind == CRN_KEY            ? 0
                             : head == CRN_HEAD_OF_PATH ? 3
                                                        : head == CRN_HEAD_OF_SENTINEL;
    for (size_t i = 0; i < following; i++)
        crn_take_varint(reader);
}

/* Just after the last `[`, or 0 if there is none. */
static size_t place_of_path_number(crn_span path) {
    size_t place = path.size;
    while (place && path.data[place - 1] != '[')
        place--;
    return place;
}

void crn_put_whole_path(crn_buffer *out, crn_span name, uint32_t number_plus_one) {
    const size_t place = place_of_path_number(name);
    uint8_t digits[MOST_PATH_DIGITS];
    size_t first = sizeof digits;
    for (uint32_t left = number_plus_one - 1; number_plus_one && (left || first == sizeof digits); left /= 10)
        digits[--first] = (uint8_t)('0' + left % 10);
    crn_put(out, name.data, place);
    crn_put(out, digits + first, sizeof digits - first);
    crn_put(out, name.data + place, name.size - place);
}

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

void crn_put_name_table(crn_buffer *out, const crn_name_draft *draft) {
    crn_put_varint(out, crn_name_draft_count(draft));
    for (size_t i = 0; i < crn_name_draft_count(draft); i++)
        crn_put_string(out, listed_name(draft, i)->text);
}

/* Takes the number out of a path, and returns it plus one; or 0 if it would not be put back the same. */
static uint32_t take_out_path_number(crn_span *path, crn_buffer *scratch) {
    const size_t start = place_of_path_number(*path);
    size_t end = start;
    uint32_t number = 0;
    for (; end < path->size && path->data[end] >= '0' && path->data[end] <= '9'; end++)
        number = number * 10 + (uint32_t)(path->data[end] - '0');
    const size_t digits = end - start;
    if (!start || !digits || digits > MOST_PATH_DIGITS || (digits > 1 && path->data[start] == '0'))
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
    } else if (ref.kind == CRN_REF_SENTINEL) {
        crn_put_varint(records, CRN_HEAD_OF_SENTINEL);
        crn_put_varint(records, crn_name_draft_index(draft, name, position));
    } else {
        const uint32_t number_plus_one = take_out_path_number(&name, &draft->scratch);
        draft->listed.failed |= draft->scratch.failed;
        crn_put_varint(records, CRN_HEAD_OF_PATH);
        crn_put_ref(records, ref);
        crn_put_varint(records, crn_name_draft_index(draft, name, position));
        crn_put_varint(records, number_plus_one);
    }
}
