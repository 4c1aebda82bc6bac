#include "document/merge/evidence.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "package/tree/baseline.h"
#include "package/tree/dynamic.h"

/* Two zeros give zero, so that it does not matter whether a value lists its zeros. */
static uint64_t blend(uint64_t print, uint64_t word) {
    print = (print ^ print >> 32) * 0xD6E8FEB86659FD93U + word;
    print = (print ^ print >> 31) * 0x9E3779B97F4A7C15U;
    return print ^ print >> 29;
}

static uint64_t leaf_print(const crn_examiner *examiner, const crn_dynamic *leaf) {
    uint64_t print = blend((uint64_t)leaf->kind << 8 | leaf->ref.kind, leaf->word);
    if (leaf->ref.kind == CRN_REF_LOCAL)
        print = blend(print,
                      examiner->identify ? examiner->identify(examiner->user, leaf->ref) : leaf->ref.target);
    if (leaf->text.data)
        print = crn_hash_seeded(leaf->text, print);
    if (leaf->ref.text.data && !(examiner->ignores_paths && leaf->ref.kind == CRN_REF_LOCAL))
        print = crn_hash_seeded(leaf->ref.text, print);
    return print;
}

static uint64_t cells_print(const crn_cells *cells) {
    uint64_t print = crn_hash_seeded(cells->bytes, blend(cells->width, cells->height));
    for (uint32_t i = 0; i < cells->keys.count; i++)
        print = crn_hash_seeded(cells->keys.names[i], print);
    return print;
}

uint64_t crn_content_print(const crn_examiner *examiner, const crn_shape *shape, const crn_value *value) {
    if (crn_is_leaf(shape))
        return blend(value->form, leaf_print(examiner, &value->leaf));
    uint64_t print = value->cells ? cells_print(value->cells) : 0;
    if (shape->kind == CRN_LIST && value->form == CRN_FORM_FILLED)
        print = value->count;
    print = blend(value->form, print);
    for (const crn_item *item = value->items; value->count && item != value->items + value->count; item++) {
        const crn_shape *part = crn_child_shape(examiner->model->schema, shape, item->index);
        const uint64_t child = crn_content_print(examiner, part, item->value);
        if (child)
            print += blend(child, shape->kind == CRN_MAP ? crn_hash(item->name) : item->index);
    }
    return print;
}

uint64_t crn_container_print(const crn_examiner *examiner, const crn_shape *shape, const crn_value *value) {
    if (shape->detail != examiner->document->table_type)
        return crn_content_print(examiner, shape, value);
    const crn_shape *entry = crn_child_shape(examiner->model->schema, shape, CRN_CONTENT_FIELD)->element;
    const crn_value *entries = crn_entry_part(value, CRN_CONTENT_FIELD);
    uint64_t print = ~leaf_print(examiner, &crn_entry_part(value, CRN_TAG_FIELD)->leaf);
    for (uint32_t i = 0; i < entries->count; i++)
        print += blend(crn_content_print(examiner, entry, entries->items[i].value), 1);
    return print;
}

bool crn_is_plain_number(const crn_shape *shape, const crn_value *value) {
    return shape->kind <= CRN_F64 || (shape->kind == CRN_DYNAMIC && value->leaf.kind <= CRN_DYNAMIC_FLOAT);
}

static uint32_t container_at(const crn_examiner *examiner, const crn_value *value) {
    return examiner->document ? crn_anonymous_target(examiner->document, value->leaf.ref) : CRN_NONE;
}

static bool is_name_of_an_id(crn_span name) {
    static const char *const names[] = {"id", "uid", "uuid", "guid", "iid", "serial", "key"};
    while (name.size && (name.data[0] == '_' || name.data[0] == '$'))
        name = (crn_span){name.data + 1, name.size - 1};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (crn_equal_folded(name, crn_span_of(names[i])))
            return true;
    return false;
}

typedef struct clue_search {
    const crn_examiner *examiner;
    crn_buffer found; /* of crn_clue */
    crn_clue_kind strongest;
} clue_search;

static crn_clue_kind kind_of_clue(const clue_search *search, const crn_shape *shape, const crn_value *value,
                                  crn_span name) {
    const crn_dynamic *leaf = &value->leaf;
    if (value->form == CRN_FORM_INHERITED || shape->kind == CRN_BOOL || leaf->kind == CRN_DYNAMIC_BOOL)
        return CRN_CLUE_NUMBER;
    if (is_name_of_an_id(name))
        return CRN_CLUE_IDENTITY;
    if (leaf->ref.kind != CRN_REF_NULL)
        return container_at(search->examiner, value) == CRN_NONE ? CRN_CLUE_CHOICE : CRN_CLUE_NUMBER;
    if (leaf->text.size)
        return CRN_CLUE_TEXT;
    const bool is_enum =
        crn_has_names(shape) && !search->examiner->model->schema->enums[shape->detail].is_flags;
    return is_enum ? CRN_CLUE_CHOICE : CRN_CLUE_NUMBER;
}

static void add_clue(clue_search *search, crn_clue_kind kind, uint64_t column, uint64_t content) {
    const crn_clue clue = {kind, column, blend(column, content)};
    crn_put(&search->found, &clue, sizeof clue);
    if (kind > search->strongest)
        search->strongest = kind;
}

static void search_part(clue_search *search, const crn_shape *shape, const crn_value *value, uint64_t column,
                        crn_span name);

static void search_struct(clue_search *search, const crn_shape *shape, const crn_value *value,
                          uint64_t column) {
    crn_model *model = search->examiner->model;
    const crn_type *type = &model->schema->types[shape->detail];
    for (uint32_t i = 0; i < type->field_count && crn_model_spend(model, sizeof(crn_clue)); i++) {
        const crn_value *part = crn_child(model, shape, value, i, CRN_NO_NAME);
        /* An id in an embedded struct is that struct's, and says no more of the element than a number. */
        const crn_span name = column ? CRN_NO_NAME : crn_span_of(type->fields[i].name);
        search_part(search, type->fields[i].shape, part, blend(column, (uint64_t)i + 1), name);
    }
}

static void search_part(clue_search *search, const crn_shape *shape, const crn_value *value, uint64_t column,
                        crn_span name) {
    const uint64_t content = crn_content_print(search->examiner, shape, value);
    crn_clue_kind kind = kind_of_clue(search, shape, value, name);
    /* An id of zero may be one that was never given. */
    if (kind == CRN_CLUE_IDENTITY && !content && !crn_span_is(name, "key"))
        kind = CRN_CLUE_NUMBER;
    if (shape->kind == CRN_STRUCT && kind != CRN_CLUE_IDENTITY)
        search_struct(search, shape, value, column);
    else
        add_clue(search, kind, column, content);
}

static void search_container(clue_search *search, uint32_t index) {
    static const crn_shape dynamic = {.kind = CRN_DYNAMIC};
    crn_document *document = search->examiner->document;
    const uint32_t type = document->package->objects[index].type;
    const crn_value *content = crn_entry_part(crn_effective(document, index), CRN_CONTENT_FIELD);
    for (uint32_t i = 0; i < content->count; i++) {
        const crn_value *item = content->items[i].value;
        if (type != document->table_type) {
            search_part(search, &dynamic, item, (uint64_t)i + 1, CRN_NO_NAME);
            continue;
        }
        const crn_dynamic *key = &crn_entry_part(item, CRN_KEY_FIELD)->leaf;
        search_part(search, &dynamic, crn_entry_part(item, CRN_VALUE_FIELD),
                    leaf_print(search->examiner, key), key->text);
    }
}

crn_clues crn_gather_clues(const crn_examiner *examiner, const crn_shape *shape, const crn_value *element,
                           uint32_t key_field) {
    crn_model *model = examiner->model;
    clue_search search = {examiner, {.allocator = &model->host->allocator}, CRN_CLUE_NUMBER};
    const uint32_t container = container_at(examiner, element);
    if (key_field != CRN_NONE)
        add_clue(&search, CRN_CLUE_IDENTITY, 1,
                 crn_content_print(examiner, crn_child_shape(model->schema, shape, key_field),
                                   crn_child(model, shape, element, key_field, CRN_NO_NAME)));
    else if (shape->kind == CRN_STRUCT)
        search_struct(&search, shape, element, 0);
    else if (container != CRN_NONE)
        search_container(&search, container);
    else if (crn_is_reference(shape->kind) && element->leaf.ref.kind != CRN_REF_NULL)
        add_clue(&search, CRN_CLUE_IDENTITY, 1, crn_content_print(examiner, shape, element));

    if (search.found.failed)
        (void)crn_fail_memory(model->error);
    const size_t count = CRN_LENGTH(&search.found, crn_clue);
    crn_clue *items = count ? crn_model_array(model, count, sizeof *items) : NULL;
    if (items)
        memcpy(items, search.found.data, search.found.size);
    crn_buffer_free(&search.found);
    return (crn_clues){items, items ? count : 0, search.strongest};
}

uint64_t crn_label_of(crn_clues clues, const crn_map *common) {
    uint64_t label = 0;
    for (size_t i = 0; i < clues.count; i++) {
        const crn_clue *clue = &clues.items[i];
        const bool is_common =
            clue->kind == CRN_CLUE_NUMBER && crn_map_get(common, clue->column) != CRN_ABSENT;
        if (clue->kind == clues.strongest && !is_common)
            label += blend(clue->print, (uint64_t)clue->kind + 1);
    }
    return label;
}

uint32_t crn_row_length(const crn_examiner *examiner, const crn_shape *shape, const crn_value *element) {
    const uint32_t container = container_at(examiner, element);
    if (container != CRN_NONE) {
        crn_document *document = examiner->document;
        const crn_shape whole = crn_object_shape(document, container);
        shape = crn_child_shape(examiner->model->schema, &whole, CRN_CONTENT_FIELD);
        element = crn_entry_part(crn_effective(document, container), CRN_CONTENT_FIELD);
    }
    if (shape->kind == CRN_ARRAY)
        return shape->element->kind <= CRN_F64 ? shape->detail : 0;
    if (shape->kind != CRN_LIST)
        return 0;
    for (uint32_t i = 0; i < element->count; i++)
        if (!crn_is_plain_number(shape->element, element->items[i].value))
            return 0;
    return element->count;
}
