/* One pass over a package whose blocks are as the printer writes them. Values and comments may have been
 * edited: an object whose lines are not in the printer's form is handed to the general code. */
#include "base/number.h"
#include "package/text/package_text.h"
#include "package/text/shortcuts.h"
#include "reflect/schema/conversion.h"

static bool at_printed_packageinfo(const crn_parser *parser) {
    return crn_looks_at(parser, "packageinfo\n") || crn_looks_at(parser, "packageinfo highest=");
}

static const crn_text_types *take_types(crn_package_reader *reader) {
    crn_parser *parser = reader->parser;
    crn_skip_space(parser);
    const uint8_t *start = parser->at;
    for (size_t i = 0; i < CRN_COUNT(reader->cache->entries); i++) {
        const crn_text_types *known = reader->cache->entries[i];
        const size_t size = known ? known->text.size : 0;
        if (size && size <= (size_t)(parser->end - start) && memcmp(start, known->text.data, size) == 0) {
            parser->at = start + size;
            if (at_printed_packageinfo(parser))
                return known;
        }
    }
    parser->at = start;
    crn_buffer blocks = {.allocator = parser->arena.allocator};
    for (bool found = true; found && crn_note_type_block(parser, &blocks, &found);)
        crn_skip_space(parser);
    const bool expected = crn_parser_is_clean(parser) && blocks.size && at_printed_packageinfo(parser);
    const crn_text_types *types =
        expected ? crn_read_types(reader, &blocks, crn_span_between(start, parser->at)) : NULL;
    crn_buffer_free(&blocks);
    return types;
}

/* Takes `Creature_3 type=Creature` for that type. */
CRN_INLINE bool take_numbered_heading(crn_parser *parser, const crn_text_type *plan, uint32_t *serial) {
    const uint8_t *at = crn_read_numbered(parser->at, parser->end, plan->stem, serial);
    if (!at || !crn_has_label(at, parser->end, plan->tail) || crn_is_name_byte(at[plan->tail.size]))
        return false;
    parser->at = at + plan->tail.size;
    return true;
}

/* Any line of the packageinfo but one that lists an object of the same type as the last. */
static CRN_NOINLINE bool take_listed_object(crn_package_reader *reader, crn_object *object) {
    crn_parser *parser = reader->parser;
    crn_heading heading;
    if (!crn_take_heading(parser, &heading) || heading.from.size)
        return false;
    *object = (crn_object){heading.serial, crn_schema_find_type(parser->scope.schema, heading.type_name)};
    if (object->type == CRN_NONE)
        return false;
    if (!heading.serial) {
        parser->at = heading.name.data;
        return take_numbered_heading(parser, &parser->plans[object->type], &object->serial);
    }
    /* The shortcuts would take a given name such as Creature_3 for a serial, so that is left to the index.
     */
    return crn_is_object_name(heading.name) &&
           crn_schema_find_type(parser->scope.schema, crn_stem_of(heading.name)) == CRN_NONE &&
           crn_dictionary_get(&reader->listing.by_name, heading.name) == CRN_ABSENT &&
           crn_dictionary_put(&reader->listing.by_name, heading.name,
                              CRN_LENGTH(&reader->objects, crn_object));
}

static bool take_printed_objects(crn_package_reader *reader) {
    crn_parser *parser = reader->parser;
    crn_object object = {0, 0};
    while (parser->scope.schema->type_count && crn_looks_at(parser, "\n  ") &&
           !crn_looks_at(parser, "\n  root ")) {
        const uint32_t previous = object.serial;
        parser->at += 3;
        if (!take_numbered_heading(parser, &parser->plans[object.type], &object.serial) &&
            !take_listed_object(reader, &object))
            return false;
        crn_object *listed = object.serial > previous ? CRN_PUSH(&reader->objects, crn_object) : NULL;
        if (!listed)
            return false;
        *listed = object;
    }
    return crn_list_objects(reader);
}

static bool take_links(crn_package_reader *reader, const char *opening,
                       bool (*add)(crn_package_reader *, const crn_buffer *)) {
    crn_parser *parser = reader->parser;
    crn_buffer places = {.allocator = parser->arena.allocator};
    for (; crn_accept_exactly(parser, opening); crn_skip_line(parser))
        crn_put(&places, (const void *)&parser->at, sizeof parser->at);
    const uint8_t *after = parser->at;
    const bool done = !places.failed && add(reader, &places);
    parser->at = after;
    crn_buffer_free(&places);
    return done;
}

/* The next field, from `field` on, whose label stands at `at`; `last` if there is none. */
CRN_INLINE const crn_text_field *find_label(const crn_text_field *field, const crn_text_field *last,
                                            const uint8_t *at, const uint8_t *end) {
    const uint64_t head = crn_load_little(at, 8);
    while (field != last && ((head & field->head_mask) != field->head ||
                             (field->label.size > 8 && !crn_has_label(at, end, field->label))))
        field++;
    return field;
}

/* Any path starts with the indent, and is followed by the eight bytes that find_label reads. */
CRN_INLINE bool at_path(const crn_parser *parser, crn_span path) {
    if (path.size == 2)
        return parser->end - parser->at >= 10 && memcmp(parser->at, "  ", 2) == 0;
    return crn_has_label(parser->at, parser->end, path);
}

/* Each of these three takes nothing unless it succeeds. */
static bool take_printed_name(crn_parser *parser, crn_buffer *out, const crn_shape *shape) {
    const crn_enum *names = crn_names_of(parser->scope.schema, shape);
    const uint8_t *start = parser->at;
    const crn_span name = crn_take_word(parser);
    const size_t index = crn_peek(parser) == '\n' ? crn_dictionary_get(&names->by_name, name) : CRN_ABSENT;
    if (names->is_flags || index == CRN_ABSENT || !crn_kind_holds(shape->kind, names->names[index].value)) {
        parser->at = start;
        return false;
    }
    crn_put_scalar(out, shape->kind, names->names[index].value);
    return true;
}

static bool take_printed_f32(crn_parser *parser, crn_buffer *out) {
    const uint8_t *start = parser->at;
    uint32_t bits = 0;
    if (crn_parse_f32(crn_take_number_text(parser), &bits) != CRN_NUMBER_OK) {
        parser->at = start;
        return false;
    }
    crn_put_scalar(out, CRN_F32, bits);
    return true;
}

static bool take_printed_references(crn_parser *parser, crn_buffer *out, const crn_shape *element) {
    const uint8_t *start = parser->at;
    const size_t head = out->size;
    size_t count = 0;
    crn_put_byte(out, 0);
    bool is_open = parser->depth_left && crn_accept_exactly(parser, "[");
    for (; is_open; is_open = crn_accept_exactly(parser, ",") || crn_peek(parser) == ']') {
        while (parser->at < parser->end && (*parser->at == ' ' || *parser->at == '\n'))
            parser->at++;
        if (crn_accept_exactly(parser, "]")) {
            crn_patch_varint(out, head, (uint64_t)count + CRN_LIST_FIRST_COUNT);
            return true;
        }
        if (!crn_parse_numbered_reference(parser, out, element))
            break;
        count++;
    }
    parser->at = start;
    out->size = head;
    return false;
}

CRN_INLINE bool take_any_value(crn_parser *parser, crn_buffer *out, const crn_shape *shape) {
    parser->at -= shape->kind == CRN_GRID;
    return !crn_is_blank(crn_peek(parser)) && crn_parse_value(parser, out, shape);
}

static CRN_NOINLINE bool take_other_value(crn_parser *parser, crn_buffer *out, const crn_text_field *field) {
    const crn_shape *shape = field->shape;
    if ((field->shortcut == CRN_TEXT_SHORTCUT_F32 && take_printed_f32(parser, out)) ||
        (field->shortcut == CRN_TEXT_SHORTCUT_NAME && take_printed_name(parser, out, shape)) ||
        (field->shortcut == CRN_TEXT_SHORTCUT_REFERENCE_LIST &&
         take_printed_references(parser, out, shape->element)))
        return true;
    if (field->shortcut == CRN_TEXT_SHORTCUT_STRING && crn_peek(parser) == '"') {
        crn_span text;
        if (!crn_take_quoted(parser, &text))
            return false;
        crn_put_string(out, text);
        return true;
    }
    return take_any_value(parser, out, shape);
}

CRN_INLINE bool take_printed_value(crn_parser *parser, crn_buffer *out, const crn_text_field *field) {
    if (field->shortcut == CRN_TEXT_SHORTCUT_INTEGER &&
        crn_parse_short_integer(parser, out, field->shape->kind))
        return true;
    if (field->shortcut == CRN_TEXT_SHORTCUT_REFERENCE &&
        crn_parse_numbered_reference(parser, out, field->shape))
        return true;
    return CRN_TAKES_SHORTCUTS ? take_other_value(parser, out, field)
                               : take_any_value(parser, out, field->shape);
}

/* Takes the lines that start with `path`, as long as they set the struct's fields in order. */
static bool take_printed_fields(crn_parser *parser, crn_buffer *out, const crn_text_type *plan,
                                crn_span path) {
    const size_t mask = out->size;
    const size_t mask_size = crn_mask_size(plan->field_count);
    if (!parser->depth_left || !crn_reserve(out, mask_size + 8))
        return false;
    for (size_t i = 0; i < mask_size; i += 8)
        crn_store_little(out->data + mask + i, 0, 8);
    out->size += mask_size;
    parser->depth_left--;
    const crn_text_field *const last = plan->fields + plan->field_count;
    for (const crn_text_field *field = plan->fields; at_path(parser, path); field++) {
        const uint8_t *line = parser->at;
        field = find_label(field, last, line + path.size, parser->end);
        if (field == last)
            return false;
        const size_t index = (size_t)(field - plan->fields);
        const crn_shape *shape = field->shape;
        out->data[mask + index / 8] |= (uint8_t)(1 << index % 8);
        if (field->shortcut == CRN_TEXT_SHORTCUT_STRUCT) {
            if (!take_printed_fields(parser, out, &parser->plans[shape->detail],
                                     (crn_span){line, path.size + field->label.size}) ||
                parser->at == line)
                return false;
            continue;
        }
        parser->at = line + path.size + field->label.size;
        if (!take_printed_value(parser, out, field) || !crn_accept_exactly(parser, "\n"))
            return false;
    }
    parser->depth_left++;
    return true;
}

CRN_INLINE bool take_body(crn_parser *parser, crn_buffer *out, uint32_t type) {
    static const uint8_t indent[2 + CRN_LABEL_PADDING] = "  ";
    const uint8_t *start = parser->at;
    const size_t size = out->size;
    const uint32_t depth_left = parser->depth_left;
    if (crn_accept_exactly(parser, "\n") &&
        take_printed_fields(parser, out, &parser->plans[type], (crn_span){indent, 2}) &&
        crn_accept_exactly(parser, "end\n"))
        return true;
    parser->at = start;
    parser->depth_left = depth_left;
    out->size = size;
    return crn_parser_is_clean(parser) && crn_parse_body(parser, out, type);
}

/* A heading with a given name or an archetype. Local archetypes are left to the index, which checks them. */
static CRN_NOINLINE bool take_printed_extras(crn_package_reader *reader, uint32_t index, crn_extras *extras) {
    crn_parser *parser = reader->parser;
    const crn_object object = reader->listing.objects[index];
    crn_heading heading;
    uint32_t serial = 0;
    if (!crn_take_heading(parser, &heading) || heading.serial ||
        crn_schema_find_type(parser->scope.schema, heading.type_name) != object.type)
        return false;
    const uint8_t *after = parser->at;
    *extras = (crn_extras){.name = heading.name};
    if (crn_dictionary_get(&reader->listing.by_name, heading.name) != index) {
        extras->name = (crn_span){NULL, 0};
        if (crn_read_numbered(heading.name.data, parser->end, parser->plans[object.type].stem, &serial) !=
                heading.name.data + heading.name.size ||
            serial != object.serial)
            return false;
    }
    if (!heading.from.size)
        return true;
    parser->at = heading.from.data;
    const bool imported =
        crn_take_reference(parser, &extras->archetype) && extras->archetype.kind == CRN_REF_IMPORT;
    parser->at = after;
    return imported;
}

static bool take_printed_blocks(crn_package_reader *reader) {
    crn_parser *parser = reader->parser;
    crn_buffer *out = &reader->writer.records;
    const uint64_t limit = parser->scope.host->limits.memory_bytes;
    size_t named = 0;
    for (uint32_t i = 0; i < reader->listing.object_count; i++) {
        const crn_object object = reader->listing.objects[i];
        if (!crn_accept_exactly(parser, "\nobject ") &&
            !(crn_skip_space(parser) && crn_accept_exactly(parser, "object ")))
            return false;
        const uint8_t *start = parser->at;
        uint32_t serial = 0;
        crn_extras extras;
        const bool is_numbered = take_numbered_heading(parser, &parser->plans[object.type], &serial) &&
                                 serial == object.serial && crn_peek(parser) == '\n';
        if (!is_numbered) {
            parser->at = start;
            if (!take_printed_extras(reader, i, &extras))
                return false;
            named += extras.name.data != NULL;
        }
        if (!take_body(parser, out, object.type) || out->size - reader->writer.gap > limit)
            return false;
        crn_writer_end_object(&reader->writer, object, is_numbered ? NULL : &extras);
    }
    return named == reader->listing.by_name.count && (!crn_skip_space(parser) || crn_at_package_end(parser));
}

bool crn_read_printed_package(crn_package_reader *reader) {
    crn_parser *parser = reader->parser;
    const crn_text_types *types = take_types(reader);
    if (!types)
        return false;
    parser->scope.schema = &types->schema;
    parser->plans = types->plans;
    reader->schema_bytes = crn_buffer_span(&types->bytes);
    /* A guess that spares most packages the steps by which the buffer would grow. */
    const size_t left = (size_t)(parser->end - parser->at);
    crn_reserve(&reader->writer.records, left < 32768 ? left : 32768 + left / 4);
    crn_writer_leave_gap(&reader->writer, types->bytes.size + 256);
    return crn_accept_exactly(parser, "packageinfo") &&
           crn_take_highest_serial(parser, &reader->writer.highest_serial) &&
           take_links(reader, "\n  import ", crn_add_imports) && take_printed_objects(reader) &&
           take_links(reader, "\n  root ", crn_add_roots) && crn_accept_exactly(parser, "\nend\n") &&
           take_printed_blocks(reader);
}
