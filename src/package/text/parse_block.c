/* Structs, arrays, lists and maps.
 *
 * Statements come in any order, and each may reach deep (`slots[2].name="tail"`), whereas the binary form is
 * in order and nested. So the statements of a block first become a tree, whose leaves are values already in
 * binary form at the end of the output. The tree is then written after them, and moved down over them. */
#include <inttypes.h>

#include "package/text/parser.h"
#include "reflect/schema/path_step.h"

typedef struct block_part {
    uint64_t key;
    const uint8_t *at; /* the statement that made it */
    size_t start;      /* a leaf's bytes */
    size_t size;
    uint32_t next; /* 0 for none: a root is never a child */
    uint32_t first;
    uint32_t last;
    bool is_leaf;
    bool assigned; /* a statement's path ends here */
    bool unsorted;
} block_part;

static block_part *node_at(const crn_parser *parser, uint32_t index) {
    return &CRN_ITEMS(&parser->nodes, block_part)[index];
}

static bool add_part(crn_parser *parser, uint64_t key, const uint8_t *at, uint32_t *index) {
    *index = (uint32_t)CRN_LENGTH(&parser->nodes, block_part);
    block_part *made = *index < UINT32_MAX ? CRN_PUSH(&parser->nodes, block_part) : NULL;
    if (!made)
        return crn_parse_out_of_memory(parser);
    *made = (block_part){.key = key, .at = at};
    return *index % 1024 != 1023 || crn_parse_check_room(parser, &parser->nodes, 0);
}

/* Moves `*index` to its child of that key. Keys that come again later are merged when the tree is written. */
static bool enter_child(crn_parser *parser, uint32_t *index, uint64_t key, const uint8_t *at, bool assigned) {
    const uint32_t outer = *index;
    const uint32_t last = node_at(parser, outer)->last;
    if (last && !assigned && node_at(parser, last)->key == key && !node_at(parser, last)->is_leaf) {
        *index = last;
        return true;
    }
    if (!add_part(parser, key, at, index))
        return false;
    block_part *parent = node_at(parser, outer);
    node_at(parser, *index)->assigned = assigned;
    parent->unsorted |= last && node_at(parser, last)->key >= key;
    *(last ? &node_at(parser, last)->next : &parent->first) = *index;
    parent->last = *index;
    return true;
}

static bool take_field_step(crn_parser *parser, const crn_shape **shape, uint64_t *key) {
    const crn_type *type = &parser->scope.schema->types[(*shape)->detail];
    const crn_name_list fields = crn_names_of_fields(type);
    crn_span name;
    if (!crn_take_name(parser, &name, "the name of a property"))
        return false;
    const uint32_t index = crn_find_name(parser, &fields, name);
    *key = index;
    *shape = index == CRN_NONE ? NULL : type->fields[index].shape;
    if (index != CRN_NONE)
        return true;
    if (parser->problem.error.code == CAIRN_OK &&
        (parser->drop_unknown || crn_is_retired(parser, &fields, name)))
        return true;
    return crn_need_name(parser, &fields, name, type->name) != CRN_NONE;
}

static bool number_map_key(crn_parser *parser, crn_span name, uint64_t *key) {
    const size_t known = crn_dictionary_get(&parser->map_key_numbers, name);
    *key = known == CRN_ABSENT ? CRN_LENGTH(&parser->map_keys, crn_span) : known;
    if (known != CRN_ABSENT)
        return true;
    name.data = (const uint8_t *)crn_arena_text(&parser->arena, name);
    crn_put(&parser->map_keys, &name, sizeof name);
    return (name.data && !parser->map_keys.failed &&
            crn_dictionary_put(&parser->map_key_numbers, name, (size_t)*key)) ||
           crn_parse_out_of_memory(parser);
}

static bool take_map_key(crn_parser *parser, uint64_t *key) {
    const bool bracketed = crn_accept(parser, '[');
    crn_span name;
    if (crn_skip_blanks(parser) == '"' ? !crn_take_quoted(parser, &name)
                                       : !crn_take_name(parser, &name, "a name, or text in double quotes"))
        return false;
    return number_map_key(parser, name, key) && (!bracketed || crn_expect(parser, ']'));
}

static bool take_element_step(crn_parser *parser, const crn_shape *shape, const crn_grid *grid,
                              uint64_t *key) {
    const uint8_t *start = parser->at;
    crn_step step = {.kind = CRN_STEP_INDEX};
    if (!crn_expect(parser, '[') || !crn_take_unsigned(parser, UINT32_MAX - 1, &step.x, "an index"))
        return false;
    if (grid && crn_accept(parser, ',')) {
        step.kind = CRN_STEP_CELL;
        if (!crn_take_unsigned(parser, UINT32_MAX - 1, &step.y, "a row"))
            return false;
    }
    const uint64_t length = shape->kind == CRN_ARRAY ? shape->detail : UINT32_MAX;
    const uint64_t count = grid ? (uint64_t)grid->width * grid->height : length;
    if (crn_step_position(&step, count, grid ? grid->width : count, key) == CRN_STEP_FITS)
        return crn_expect(parser, ']');
    if (grid)
        return crn_parse_fail(parser, start, CAIRN_ERROR_RANGE,
                              "this cell is outside the %" PRIu32 "x%" PRIu32 " chunk", grid->width,
                              grid->height);
    return crn_parse_fail(parser, start, CAIRN_ERROR_RANGE,
                          "index %" PRIu64 " is outside an array of %" PRIu64, step.x, count);
}

bool crn_take_step(crn_parser *parser, const crn_shape **shape, const crn_grid *grid, uint64_t *key) {
    const crn_shape *outer = *shape;
    if (outer->kind < CRN_STRUCT)
        return crn_parse_fail(parser, parser->at, CAIRN_ERROR_TYPE, "a value of type %s has no parts",
                              crn_kind_name(outer->kind));
    if (outer->kind == CRN_GRID && !grid)
        return crn_parse_fail(parser, parser->at, CAIRN_ERROR_TYPE,
                              "a chunk is written whole, with its cells between \":{\" and \"}\"");
    if (outer->kind == CRN_STRUCT || outer->kind == CRN_MAP)
        crn_accept(parser, '.');
    if (outer->kind == CRN_STRUCT)
        return take_field_step(parser, shape, key);
    *shape = outer->element;
    return outer->kind == CRN_MAP ? take_map_key(parser, key) : take_element_step(parser, outer, grid, key);
}

bool crn_next_item(crn_parser *parser, const uint8_t *opening, uint8_t closer, size_t *count) {
    if (*count && !crn_accept(parser, ',') && crn_peek(parser) != closer && !crn_at_line_end(parser))
        return crn_parse_expected(parser, closer == ']' ? "a comma or \"]\"" : "a comma or \"}\"");
    const bool more = crn_skip_space(parser);
    const uint8_t *start = parser->at;
    if (!more || (*start == 'e' && start[-1] == '\n' && crn_accept_end(parser)))
        return crn_parse_fail(parser, opening, CAIRN_ERROR_SYNTAX, "this \"%c\" is never closed", *opening);
    if (*start == closer) {
        parser->at++;
        return false;
    }
    ++*count;
    return true;
}

static bool parse_deeper(crn_parser *parser) {
    if (!parser->depth_left)
        return crn_parse_too_deep(parser);
    parser->depth_left--;
    return true;
}

static bool in_element(crn_parser *parser, size_t index) {
    crn_error_prepend_path(&parser->problem.error, "[%zu]", index);
    return false;
}

static bool in_statement(crn_parser *parser, crn_span path) {
    if (path.size)
        crn_error_prepend_path(&parser->problem.error, "%s%.*s", path.data[0] == '[' ? "" : ".",
                               CRN_SHOW(path));
    return false;
}

static bool parse_statement(crn_parser *parser, crn_buffer *out, uint32_t index, const crn_shape *shape,
                            const crn_grid *grid);

static bool parse_statements(crn_parser *parser, crn_buffer *out, uint32_t index, const crn_shape *shape,
                             const crn_grid *grid, const uint8_t *opening) {
    for (size_t count = 0; crn_next_item(parser, opening, '}', &count);)
        if (!parse_statement(parser, out, index, shape, grid))
            return false;
    return parser->problem.error.code == CAIRN_OK;
}

static bool parse_into(crn_parser *parser, crn_buffer *out, uint32_t index, const crn_shape *shape);

static bool parse_array_items(crn_parser *parser, crn_buffer *out, uint32_t index, const crn_shape *shape) {
    const uint8_t *opening = parser->at++;
    for (size_t count = 0; crn_next_item(parser, opening, ']', &count);) {
        uint32_t child = index;
        if (count > shape->detail)
            return crn_parse_fail(parser, parser->at, CAIRN_ERROR_RANGE,
                                  "the array holds only %" PRIu32 " elements", shape->detail);
        if (!enter_child(parser, &child, count - 1, parser->at, true) ||
            !parse_into(parser, out, child, shape->element))
            return in_element(parser, count - 1);
    }
    return parser->problem.error.code == CAIRN_OK;
}

/* Whether the value at the cursor joins the tree, and is not a leaf. */
static bool opens_block(const crn_parser *parser, const crn_shape *shape) {
    return shape->kind >= CRN_STRUCT && shape->kind != CRN_GRID &&
           (crn_peek(parser) == '{' || (crn_peek(parser) == '[' && shape->kind == CRN_ARRAY));
}

static bool parse_into(crn_parser *parser, crn_buffer *out, uint32_t index, const crn_shape *shape) {
    if (opens_block(parser, shape)) {
        if (!parse_deeper(parser))
            return false;
        const bool done = crn_peek(parser) == '{'
                              ? parse_statements(parser, out, index, shape, NULL, parser->at++)
                              : parse_array_items(parser, out, index, shape);
        parser->depth_left++;
        return done;
    }
    const size_t start = out->size;
    const bool done = crn_parse_value(parser, out, shape);
    block_part *leaf = node_at(parser, index);
    leaf->start = start;
    leaf->size = out->size - start;
    leaf->is_leaf = true;
    return done;
}

static bool take_equals(crn_parser *parser) {
    if (crn_accept(parser, '=')) {
        crn_skip_blanks(parser);
        return true;
    }
    return crn_looks_at(parser, ":{") || crn_parse_expected(parser, "\"=\"");
}

/* No statement starts with a digit, so one after a number's comma belongs to the number. */
static bool check_comma(crn_parser *parser, const crn_shape *shape) {
    if (shape->kind > CRN_F64 || parser->end - parser->at < 2 || parser->at[0] != ',' ||
        !crn_is_digit(parser->at[1]))
        return true;
    return crn_parse_fail(parser, parser->at, CAIRN_ERROR_SYNTAX, "%s",
                          crn_is_float(shape->kind)
                              ? "this number has a decimal comma; write a point, as in 1.5"
                              : "this whole number has a comma in it; write its digits alone");
}

static bool parse_statement(crn_parser *parser, crn_buffer *out, uint32_t index, const crn_shape *shape,
                            const crn_grid *grid) {
    const uint32_t depth_left = parser->depth_left;
    crn_span path = {parser->at, 0};
    bool done = true;
    for (bool more = true; done && more; grid = NULL) {
        uint64_t key = 0;
        done = (!path.size || parse_deeper(parser)) && crn_take_step(parser, &shape, grid, &key);
        if (!done || !shape)
            break;
        path = crn_span_between(path.data, parser->at);
        more = crn_peek(parser) == '.' || crn_peek(parser) == '[';
        done = enter_child(parser, &index, key, path.data, !more);
        /* A scalar stays a leaf even if what follows is wrong, so that the tree can still be searched. */
        if (done && shape->kind < CRN_STRUCT)
            node_at(parser, index)->is_leaf = true;
    }
    if (done && !shape) {
        parser->at = path.data;
        done = crn_skip_value_text(parser);
    } else if (done) {
        done = take_equals(parser) && parse_into(parser, out, index, shape) && check_comma(parser, shape);
    }
    parser->depth_left = depth_left;
    return done || in_statement(parser, path);
}

/* A stable merge sort of `count` siblings from `*list`, which is left at the one after them. */
static uint32_t sort_nodes(const crn_parser *parser, uint32_t *list, size_t count, bool by_place) {
    uint32_t head = *list;
    if (count == 1) {
        *list = node_at(parser, head)->next;
        node_at(parser, head)->next = 0;
        return head;
    }
    uint32_t left = sort_nodes(parser, list, count / 2, by_place);
    uint32_t right = sort_nodes(parser, list, count - count / 2, by_place);
    uint32_t *tail = &head;
    while (left && right) {
        const bool swap = by_place ? right < left : node_at(parser, right)->key < node_at(parser, left)->key;
        uint32_t *taken = swap ? &right : &left;
        *tail = *taken;
        tail = &node_at(parser, *taken)->next;
        *taken = *tail;
    }
    *tail = left ? left : right;
    return head;
}

static size_t count_children(const crn_parser *parser, const block_part *parent) {
    size_t count = 0;
    for (uint32_t child = parent->first; child; child = node_at(parser, child)->next)
        count++;
    return count;
}

static void sort_children(const crn_parser *parser, block_part *parent, bool by_place) {
    uint32_t list = parent->first;
    if (list)
        parent->first = sort_nodes(parser, &list, count_children(parser, parent), by_place);
}

static CRN_NOINLINE bool report_repeat(crn_parser *parser, const block_part *first,
                                       const block_part *second) {
    const uint8_t *end = second->at;
    while (end < parser->end && *end != '=' && *end != ':' && *end != '\n')
        end++;
    while (end > second->at && crn_is_blank(end[-1]))
        end--;
    crn_error_set(crn_problem_at(parser, second->at), CAIRN_ERROR_SYNTAX,
                  "this property is repeated; it is already set on line %" PRIu32,
                  crn_line_of(parser, first->at));
    in_statement(parser, crn_span_between(second->at, end));
    return crn_parser_recover(parser);
}

static bool merge_children(crn_parser *parser, block_part *parent) {
    sort_children(parser, parent, false);
    for (block_part *kept = node_at(parser, parent->first); kept->next;) {
        block_part *other = node_at(parser, kept->next);
        if (other->key != kept->key) {
            kept = other;
            continue;
        }
        kept->next = other->next;
        if (kept->is_leaf || other->is_leaf || (kept->assigned && other->assigned)) {
            if (!report_repeat(parser, kept, other))
                return false;
        } else if (other->first) {
            *(kept->last ? &node_at(parser, kept->last)->next : &kept->first) = other->first;
            kept->last = other->last;
            kept->unsorted = true;
        }
        kept->assigned |= other->assigned;
    }
    return true;
}

static bool write_head(crn_parser *parser, crn_buffer *out, const block_part *parent,
                       const crn_shape *shape) {
    if (shape->kind != CRN_STRUCT) {
        if (shape->kind == CRN_LIST)
            crn_put_varint(out, CRN_LIST_PATCH);
        crn_put_varint(out, count_children(parser, parent));
        return true;
    }
    const size_t size = crn_mask_size(parser->scope.schema->types[shape->detail].field_count);
    uint8_t *mask = crn_extend(out, size);
    if (!mask)
        return crn_parse_out_of_memory(parser);
    memset(mask, 0, size);
    for (uint32_t child = parent->first; child; child = node_at(parser, child)->next)
        mask[node_at(parser, child)->key / 8] |= (uint8_t)(1 << node_at(parser, child)->key % 8);
    return crn_parse_check_room(parser, out, 0);
}

static bool write_node(crn_parser *parser, crn_buffer *out, block_part *parent, const crn_shape *shape) {
    if (parent->is_leaf) {
        if (crn_reserve(out, parent->size))
            crn_put(out, out->data + parent->start, parent->size);
        return true;
    }
    if (parent->unsorted && !merge_children(parser, parent))
        return false;
    if (parent->unsorted && shape->kind == CRN_MAP)
        sort_children(parser, parent, true);
    bool done = write_head(parser, out, parent, shape);
    uint64_t next = 0;
    for (uint32_t index = parent->first; done && index; index = node_at(parser, index)->next) {
        block_part *child = node_at(parser, index);
        const crn_shape *inner = shape->element;
        if (shape->kind == CRN_STRUCT)
            inner = parser->scope.schema->types[shape->detail].fields[child->key].shape;
        else if (shape->kind == CRN_MAP)
            crn_put_string(out, CRN_ITEMS(&parser->map_keys, crn_span)[child->key]);
        else
            crn_put_varint(out, child->key - next);
        next = child->key + 1;
        done = write_node(parser, out, child, inner);
    }
    return done;
}

/* Replaces the leaves from `start` on with the whole value, if the tree is `complete`, and drops the tree. */
static bool close_tree(crn_parser *parser, crn_buffer *out, size_t start, uint32_t root,
                       const crn_shape *shape, bool complete) {
    const size_t leaves_end = out->size;
    const bool done = complete && crn_parse_check_room(parser, out, 0) &&
                      write_node(parser, out, node_at(parser, root), shape) &&
                      crn_parse_check_room(parser, out, 0);
    if (done && leaves_end > start) {
        memmove(out->data + start, out->data + leaves_end, out->size - leaves_end);
        out->size -= leaves_end - start;
    }
    parser->nodes.size = root * sizeof(block_part);
    return done;
}

static bool parse_list(crn_parser *parser, crn_buffer *out, const crn_shape *element) {
    const uint8_t *opening = parser->at++;
    const size_t head = out->size;
    size_t count = 0;
    crn_put_byte(out, 0);
    while (crn_next_item(parser, opening, ']', &count))
        if (!crn_parse_value(parser, out, element))
            return in_element(parser, count - 1);
    crn_patch_varint(out, head, (uint64_t)count + CRN_LIST_FIRST_COUNT);
    return parser->problem.error.code == CAIRN_OK;
}

bool crn_parse_composite(crn_parser *parser, crn_buffer *out, const crn_shape *shape) {
    const crn_kind kind = shape->kind;
    const size_t start = out->size;
    uint32_t root;
    if (opens_block(parser, shape))
        return add_part(parser, 0, parser->at, &root) &&
               close_tree(parser, out, start, root, shape, parse_into(parser, out, root, shape));
    if (kind != CRN_LIST && kind != CRN_GRID)
        return crn_parse_expected(parser, kind == CRN_ARRAY ? "[elements]" : "{name=value, ...}");
    if (!parse_deeper(parser))
        return false;
    bool done = true;
    if (kind == CRN_LIST && crn_peek(parser) == '[')
        done = parse_list(parser, out, shape->element);
    else if (crn_accept_keyword(parser, "null"))
        crn_put_varint(out, 0);
    else
        done = kind == CRN_GRID ? crn_parse_chunk(parser, out, shape)
                                : crn_parse_expected(parser, "[elements] or null");
    parser->depth_left++;
    return done;
}

bool crn_parse_cell_entries(crn_parser *parser, crn_buffer *out, const crn_shape *shape, const crn_grid *grid,
                            const uint8_t *opening) {
    const size_t start = out->size;
    uint32_t root;
    return add_part(parser, 0, parser->at, &root) &&
           close_tree(parser, out, start, root, shape,
                      parse_statements(parser, out, root, shape, grid, opening));
}

static bool parse_lines(crn_parser *parser, crn_buffer *out, uint32_t root, const crn_shape *shape) {
    const uint8_t *opening = parser->at;
    while (crn_skip_space(parser) && !crn_at_block_start(parser)) {
        const uint8_t *start = parser->at;
        if (crn_accept_end(parser))
            return true;
        if (parse_statement(parser, out, root, shape, NULL) &&
            (crn_accept(parser, ',') || crn_expect_line_end(parser)))
            continue;
        if (!crn_parser_skip_problem(parser, start))
            return false;
    }
    return crn_parse_fail(parser, opening, CAIRN_ERROR_SYNTAX, "this block has no \"end\" line");
}

bool crn_parse_body(crn_parser *parser, crn_buffer *out, uint32_t type) {
    const crn_shape shape = {.kind = CRN_STRUCT, .detail = type};
    const size_t start = out->size;
    uint32_t root;
    if (!add_part(parser, 0, parser->at, &root) || !parse_deeper(parser))
        return false;
    const bool done = close_tree(parser, out, start, root, &shape, parse_lines(parser, out, root, &shape));
    parser->depth_left++;
    return done;
}

bool crn_text_parse_value(const crn_text_scope *scope, crn_buffer *out, crn_span text, const crn_shape *shape,
                          cairn_error *error) {
    crn_parser parser;
    crn_parser_init(&parser, scope, text);
    crn_skip_space(&parser);
    if (crn_parse_value(&parser, out, shape) && check_comma(&parser, shape) &&
        crn_parse_check_room(&parser, out, 0) && crn_skip_space(&parser))
        crn_parse_expected(&parser, "the end of the value");
    return crn_parser_finish(&parser, NULL, error);
}
