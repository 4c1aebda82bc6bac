/* The checks that a game turns on while it is being developed. They find descriptions that are valid and
 * probably wrong. They only warn, once for each property, and say nothing when memory is short. */
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/heap.h"
#include "base/text.h"
#include "package/live/checks.h"
#include "reflect/memory/made.h"
#include "reflect/types/audit.h"
#include "reflect/types/dependence.h"
#include "reflect/types/names.h"

typedef enum suspicion {
    SUSPECT_WEAK,
    SUSPECT_SEVERAL,
    SUSPECT_NOT_ON_HEAP,
    SUSPECT_SHARED,
    SUSPECT_RENAME,
    SUSPECT_NO_OTHERWISE
} suspicion;

typedef struct given_warnings {
    crn_attachment attachment;
    crn_map topics;
} given_warnings;

static void destroy_given_warnings(crn_attachment *attachment, cairn_context *context) {
    crn_map_free(&((given_warnings *)attachment)->topics);
    crn_release(&context->host.allocator, attachment);
}

/* A topic is the address of a byte in a description, which lasts as long as this record does. */
static bool is_new_topic(cairn_context *context, const void *description, size_t offset) {
    given_warnings *given = (given_warnings *)context->attachments[CRN_ATTACHED_WARNINGS];
    if (!given) {
        given = crn_allocate(&context->host.allocator, sizeof *given);
        if (!given)
            return false;
        *given = (given_warnings){{destroy_given_warnings}, {.allocator = &context->host.allocator}};
        context->attachments[CRN_ATTACHED_WARNINGS] = &given->attachment;
    }
    const uint64_t topic = (uintptr_t)description + offset;
    return crn_map_get(&given->topics, topic) == CRN_ABSENT && crn_map_put(&given->topics, topic, 0);
}

static CAIRN_I_PRINTF(4, 5) void warn_of_property(cairn_context *context, const crn_member *member,
                                                  suspicion what, const char *format, ...) {
    if (!is_new_topic(context, member, what))
        return;
    cairn_error warning;
    char reason[sizeof warning.reason];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_DESCRIPTION, "%s", reason);
    crn_error_prepend_path(&warning, "%s.%s", member->owner->options.name, member->options.name);
    crn_warn(&context->host, &warning);
}

/* ---- Forgotten members ---- */

typedef struct gap_watch {
    cairn_context *context;
    const crn_class *type;
    bool is_table_state;
} gap_watch;

static void warn_of_gap(void *user, const cairn_gap *gap) {
    const gap_watch *watch = user;
    if (gap->may_be_padding || !is_new_topic(watch->context, watch->type->mask, gap->offset + gap->size - 1))
        return;
    crn_buffer place = {.allocator = &watch->context->host.allocator};
    crn_put_gap(&place, gap);
    cairn_error warning;
    crn_error_set(
        crn_error_clear(&warning), CAIRN_ERROR_DESCRIPTION,
        "a member may have been forgotten: no property or skip accounts for %s. Describe it, or write "
        "CAIRN_SKIP if %s",
        crn_buffer_text(&place), watch->is_table_state ? "play never changes it" : "it is not to be saved");
    crn_error_prepend_path(&warning, "%s", gap->type);
    crn_buffer_free(&place);
    crn_warn(&watch->context->host, &warning);
}

static crn_names *table_with_state(const crn_closure *closure, const crn_class *row) {
    for (uint32_t t = 0; t < closure->schema.type_count; t++) {
        const crn_class *type = crn_closure_class(closure, t);
        for (uint32_t m = 0; m < type->member_count; m++) {
            const crn_node *node = type->members[m].node;
            if (node->form == CAIRN_I_FORM_TABLE_STATE && node->element->target == row)
                return node->names;
        }
    }
    return NULL;
}

/* Where one row has its key. An array's length is unknown, so it is taken to run on through the zeros. */
static crn_skip find_key_in_row(const crn_class *type, const uint8_t *row, const char *key) {
    for (size_t offset = 0; offset + sizeof key <= type->size; offset += sizeof key)
        if (memcmp(row + offset, (const void *)&key, sizeof key) == 0)
            return (crn_skip){
                .name = "its key", .offset = offset, .size = sizeof key, .alignment = sizeof key};
    const size_t start = (uintptr_t)key - (uintptr_t)row;
    if (start >= type->size)
        return (crn_skip){0};
    size_t end = start + strlen(key);
    while (end < type->size && !row[end])
        end++;
    return (crn_skip){.name = "its key", .offset = start, .size = end - start, .alignment = 1};
}

static crn_skip find_key_member(const crn_class *type, const crn_names *table) {
    crn_skip found = {0};
    for (size_t i = 0; table->table.key && i < crn_names_count(table); i++) {
        const uint8_t *row = crn_names_row(table, i);
        char scratch[CAIRN_TABLE_KEY_SIZE];
        const char *key = table->table.key(row, scratch);
        const crn_skip here = key && *key ? find_key_in_row(type, row, key) : (crn_skip){0};
        if (here.size && (!found.size || here.size < found.size))
            found = here;
    }
    return found;
}

static bool is_meaning_of(const crn_member *meaning, const crn_member *first) {
    return crn_is_tagged_number(meaning) && !meaning->is_nested && !meaning->options.tag->is_otherwise &&
           !crn_is_float(meaning->node->kind) && meaning->offset == first->offset &&
           meaning->node->size == first->node->size;
}

/* An integer that has several meanings is no union: C lets the game use it whatever the tag is. */
static void check_meanings(cairn_context *context, const crn_class *type, const crn_member *first) {
    size_t meanings = 0;
    for (const crn_member *other = type->members; other != type->members + type->member_count; other++) {
        if (!crn_share_bits(first, other))
            continue;
        if (other < first || !is_meaning_of(other, first))
            return;
        meanings++;
    }
    if (meanings > 1)
        warn_of_property(
            context, first, SUSPECT_NO_OTHERWISE,
            "its integer has %zu meanings, and is not saved when the tag selects none of them. Give "
            "it one more, with .tag = CAIRN_OTHERWISE(tag)",
            meanings);
}

static void check_members(cairn_context *context, const crn_closure *closure) {
    const cairn_allocator *allocator = &context->host.allocator;
    for (uint32_t t = 0; t < closure->schema.type_count; t++) {
        const crn_class *type = crn_closure_class(closure, t);
        crn_names *table = table_with_state(closure, type);
        cairn_error ignored;
        if (!is_new_topic(context, type, table != NULL) ||
            (table && !crn_names_refresh(table, context->operation, crn_error_clear(&ignored))))
            continue;
        for (uint32_t m = 0; type->has_arms && m < type->member_count; m++)
            check_meanings(context, type, &type->members[m]);
        /* A row's key is saved, though it is no property. */
        const crn_skip key = table ? find_key_member(type, table) : (crn_skip){0};
        crn_class with_key = *type;
        with_key.skips = (crn_buffer){.allocator = allocator};
        crn_put(&with_key.skips, type->skips.data, type->skips.size);
        crn_put(&with_key.skips, &key, key.size ? sizeof key : 0);
        if (!with_key.skips.failed)
            (void)crn_find_gaps(allocator, &with_key, warn_of_gap,
                                &(gap_watch){context, type, table != NULL});
        crn_buffer_free(&with_key.skips);
    }
}

/* ---- Pointers ---- */

typedef struct pointer_watch {
    crn_visitor visitor;
    crn_encoder *encoder;
    crn_survey survey;
    crn_map blocks;    /* of the arrays met so far, to their first owners */
    crn_buffer owners; /* const crn_member * */
} pointer_watch;

/* Only malloc's blocks can be told apart. */
static crn_whereabouts locate_owned(const pointer_watch *watch, const crn_node *node, const void *address) {
    const cairn_allocator *allocator = crn_allocator_of(node, &watch->visitor.context->host.allocator, false);
    if (allocator->allocate != crn_system_allocator().allocate)
        return (crn_whereabouts){CRN_STORAGE_UNKNOWN, 0, 0};
    return crn_whereabouts_of(&watch->survey, address);
}

static bool is_off_heap(crn_whereabouts place) {
    return place.storage == CRN_STORAGE_STATIC || place.storage == CRN_STORAGE_STACK;
}

static bool is_root_object(const crn_roots *roots, const uint8_t *address) {
    for (size_t i = 0; i < crn_root_count(roots); i++) {
        const crn_live_root *root = crn_root_at(roots, i);
        if (address == (root->in_place ? root->address : crn_load_pointer(root->address)))
            return true;
    }
    return false;
}

static void check_ref_target(const pointer_watch *watch, const crn_member *member, const uint8_t *target) {
    cairn_context *context = watch->visitor.context;
    const crn_walk *walk = watch->encoder->walk;
    const crn_identity *mark = crn_walk_mark(walk, target);
    if (!mark || mark->found_as >= CRN_MOST_CLASSES || is_root_object(walk->roots, target))
        return;
    const crn_class *type = crn_class_at(context, mark->found_as);
    const crn_whereabouts place = locate_owned(watch, &type->self, target);
    if (is_off_heap(place))
        warn_of_property(
            context, member, SUSPECT_NOT_ON_HEAP,
            "its target is not on the heap but %s, so a load makes a copy of it, and freeing it "
            "would crash. Make the target a root, or write CAIRN_KEY, CAIRN_SYMBOL or CAIRN_WEAK",
            place.storage == CRN_STORAGE_STACK ? "on the stack" : "a global");
    else if (place.least > type->size && place.most >= 2 * type->size && !type->trailing)
        warn_of_property(
            context, member, SUSPECT_SEVERAL,
            "its block has room for several elements (%zu of %s), and CAIRN_REF saves only the first. "
            "Write CAIRN_LIST if there are more",
            place.most / type->size, type->options.name);
}

static bool check_pointer(crn_visitor *visitor, const crn_node *node, const uint8_t *target,
                          const crn_class *type, const crn_frame *frame) {
    (void)frame;
    const pointer_watch *watch = (pointer_watch *)visitor;
    crn_ref ref;
    if (node->form == CAIRN_I_FORM_DYNAMIC ||
        !crn_refer(watch->encoder, target, type, node->count, false, &ref))
        return true;
    if (node->kind == CRN_WEAK && ref.kind == CRN_REF_NULL && node->member->owner->self.lifetime)
        warn_of_property(visitor->context, node->member, SUSPECT_WEAK,
                         "this observer was saved as null, since nothing that is saved owns its target");
    else if (node->kind == CRN_WEAK && ref.kind == CRN_REF_NULL)
        warn_of_property(
            visitor->context, node->member, SUSPECT_WEAK,
            "this weak pointer was saved as null, since its target is not saved. Write CAIRN_REF if "
            "the target should be");
    else if (node->form == CAIRN_I_FORM_REF && ref.kind != CRN_REF_NULL && !ref.text.size)
        check_ref_target(watch, node->member, target);
    return true;
}

static bool check_string(crn_visitor *visitor, const crn_node *node, const uint8_t *value,
                         const crn_frame *frame) {
    if (node->form != CAIRN_I_FORM_STRING)
        return true;
    const crn_member *member = node->member;
    const char *text = (const char *)crn_load_pointer(value);
    const bool is_default =
        member->options.strings == CAIRN_STRINGS_MIXED && text == crn_default_string(node);
    /* stb_ds may borrow a map's keys, and it is stb_ds that frees them. */
    const bool is_key = member->offset == 0 && frame->up && frame->up->sequence &&
                        frame->up->sequence->form == CAIRN_I_FORM_STB_STRING_MAP;
    if (!text || member->options.strings == CAIRN_STRINGS_BORROWED || is_default || is_key)
        return true;
    if (is_off_heap(locate_owned((pointer_watch *)visitor, node, text)))
        warn_of_property(
            visitor->context, member, SUSPECT_NOT_ON_HEAP,
            "this string is owned, but is not on the heap, so freeing it would crash. For literals, "
            "write .strings = CAIRN_STRINGS_BORROWED");
    return true;
}

static bool check_array(crn_visitor *visitor, const crn_view *view, const uint8_t *value,
                        const crn_frame *frame) {
    (void)frame;
    pointer_watch *watch = (pointer_watch *)visitor;
    const crn_node *node = view->node;
    if (!view->count || node->exists ||
        (node->form != CAIRN_I_FORM_LIST && node->form != CAIRN_I_FORM_GRID &&
         node->form != CAIRN_I_FORM_STB_ARRAY))
        return true;
    const uintptr_t block = (uintptr_t)crn_load_pointer(value);
    const size_t first = crn_map_get(&watch->blocks, block);
    if (first != CRN_ABSENT) {
        const crn_member *other = CRN_ITEMS(&watch->owners, const crn_member *)[first];
        warn_of_property(
            visitor->context, node->member, SUSPECT_SHARED,
            "it shares its array with %s.%s, and a load gives each a copy. Skip one, and set it after "
            "the load",
            other->owner->options.name, other->options.name);
        return true;
    }
    const size_t index = CRN_LENGTH(&watch->owners, const crn_member *);
    crn_put(&watch->owners, (const void *)&node->member, sizeof(const crn_member *));
    return !watch->owners.failed && crn_map_put(&watch->blocks, block, index);
}

static void check_save(crn_encoder *finished) {
    cairn_context *context = finished->context;
    const crn_walk *walk = finished->walk;
    check_members(context, finished->closure);

    cairn_error ignored;
    cairn_error *const error = finished->error;
    finished->error = crn_error_clear(&ignored);
    pointer_watch watch = {.visitor = {.context = context,
                                       .error = &ignored,
                                       .interest = CRN_FOLLOWS | CRN_POINTS | CRN_OWNS,
                                       .left_out = walk->visitor.left_out,
                                       .pointer = check_pointer,
                                       .sequence = check_array,
                                       .owner = check_string},
                           .blocks = {.allocator = &context->host.allocator},
                           .owners = {.allocator = &context->host.allocator},
                           .encoder = finished,
                           .survey = crn_survey_memory(&context->host.allocator)};
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        (void)crn_visit_struct(&watch.visitor, crn_class_at(context, found->class_id), found->address, NULL);
    }
    crn_survey_free(&watch.survey);
    crn_map_free(&watch.blocks);
    crn_buffer_free(&watch.owners);
    finished->error = error;
}

/* ---- Renames ---- */

static bool is_numeric_kind(crn_kind kind) {
    return crn_is_integer(kind) || kind == CRN_F32 || kind == CRN_F64;
}

static bool have_like_shapes(const crn_shape *shape, const crn_node *node) {
    if (is_numeric_kind(shape->kind))
        return is_numeric_kind(node->kind);
    if (crn_is_sequence(shape->kind))
        return node->element && have_like_shapes(shape->element, node->element);
    return shape->kind == node->kind;
}

static bool have_like_names(const char *a, const char *b) {
    crn_nearest nearest = {.wanted = crn_span_of(a)};
    crn_nearest_offer(&nearest, crn_span_of(b));
    const size_t shorter = strlen(a) < strlen(b) ? strlen(a) : strlen(b);
    return shorter > 1 &&
           (strstr(a, b) || strstr(b, a) || (nearest.best.size && nearest.distance <= shorter / 3));
}

/* A renamed member usually keeps its place, between the same neighbours. */
static bool have_one_place(const crn_struct_plan *fields, uint32_t field, uint32_t member) {
    uint32_t steps = 1;
    while (steps <= member && steps <= field && fields->field_of_member[member - steps] == CRN_NONE &&
           !fields->fields[field - steps].member)
        steps++;
    if (steps > member || steps > field)
        return member == field;
    return fields->field_of_member[member - steps] == field - steps;
}

static bool could_become(const crn_field_plan *field, const crn_member *member) {
    return !field->member && !field->retired && have_like_shapes(field->field->shape, member->node);
}

/* By its name, or else its place, or else because nothing else fits either of them. */
static const crn_field *likely_former_field(const crn_struct_plan *fields, uint32_t m) {
    const crn_member *member = &fields->live->members[m];
    const crn_field_plan *in_place = NULL;
    const crn_field_plan *last = NULL;
    size_t pairs = 0;
    for (uint32_t f = 0; f < fields->file->field_count; f++) {
        const crn_field_plan *field = &fields->fields[f];
        if (!could_become(field, member))
            continue;
        if (have_like_names(field->field->name, member->options.name))
            return field->field;
        in_place = have_one_place(fields, f, m) ? field : in_place;
        last = field;
        for (uint32_t rival = 0; rival < fields->live->member_count; rival++)
            pairs += fields->field_of_member[rival] == CRN_NONE &&
                     could_become(field, &fields->live->members[rival]);
    }
    if (in_place)
        return in_place->field;
    return pairs == 1 ? last->field : NULL;
}

static void check_load(cairn_context *context, const crn_plan *plan) {
    for (size_t i = 0; plan->has_unknown && i < CRN_LENGTH(&plan->structs, crn_struct_plan *); i++) {
        const crn_struct_plan *fields = CRN_ITEMS(&plan->structs, crn_struct_plan *)[i];
        for (uint32_t m = 0; m < fields->live->member_count; m++) {
            const crn_field *former =
                fields->field_of_member[m] == CRN_NONE ? likely_former_field(fields, m) : NULL;
            if (former)
                warn_of_property(
                    context, &fields->live->members[m], SUSPECT_RENAME,
                    "the file lacks it and has the unknown property %s, which looks like a rename. "
                    "Write .was = \"%s\" to load it, or else CAIRN_RETIRED(\"%s\")",
                    former->name, former->name, former->name);
        }
    }
}

const cairn_checks *cairn_development_checks(void) {
    static const cairn_checks checks = {check_save, check_load};
    return &checks;
}
