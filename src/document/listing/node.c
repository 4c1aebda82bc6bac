#include "document/listing/node.h"

#include "base/error.h"
#include "base/text.h"
#include "document/core/print.h"
#include "document/listing/targets.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/dynamic.h"

#define LARGEST_PREVIEWED_RECORD 4096

/* A node whose texts are still offsets into the listing's `texts`, which may move. Offset 0 is NULL. */
typedef struct node_draft {
    cairn_listing *listing;
    cairn_node node;
    size_t path, name, type, value, baseline, archetype, target, preview;
} node_draft;

/* Ends the text before, and starts another. */
static crn_buffer *start_text(const node_draft *draft, size_t *offset) {
    crn_buffer *texts = &draft->listing->texts;
    crn_put_byte(texts, 0);
    *offset = texts->size;
    return texts;
}

static node_draft start_draft(cairn_listing *listing, cairn_node_role role) {
    crn_buffer_clear(&listing->texts);
    crn_buffer_clear(&listing->choices);
    return (node_draft){.listing = listing,
                        .node = {.role = role, .package = listing->location.section->name}};
}

static bool deliver_draft(node_draft *draft) {
    cairn_listing *listing = draft->listing;
    cairn_node *node = &draft->node;
    const char *texts = crn_buffer_text(&listing->texts);
    if (listing->texts.failed || listing->choices.failed)
        (void)crn_fail_memory(&listing->error);
    if (!crn_task_ok(&listing->task))
        return false;
    node->path = texts + draft->path;
    node->name = texts + draft->name;
    node->type = texts + draft->type;
    node->value = texts + draft->value;
    node->baseline = draft->baseline ? texts + draft->baseline : NULL;
    node->archetype = draft->archetype ? texts + draft->archetype : NULL;
    node->target = draft->target ? texts + draft->target : NULL;
    node->preview = draft->preview ? texts + draft->preview : NULL;
    node->choice_count = CRN_LENGTH(&listing->choices, const char *);
    node->choices = node->choice_count ? CRN_ITEMS(&listing->choices, const char *) : NULL;
    listing->query->found(listing->query->user, node);
    listing->given++;
    listing->cursor.index++;
    return true;
}

/* A path takes a name for a root's first, so an object that shares one goes by its serial. */
static void put_object_path(crn_buffer *out, const crn_section *section, const crn_package *package,
                            uint32_t object) {
    crn_put_text(out, crn_prefix_of(section->name).text);
    const size_t start = out->size;
    crn_put_object_name(out, package, object);
    if (out->failed || !crn_find_root(package, (crn_span){out->data + start, out->size - start}))
        return;
    out->size = start;
    crn_put_serial_name(out, package->schema->types[package->objects[object].type].name,
                        package->objects[object].serial, true);
}

static void put_part_steps(crn_buffer *out, const crn_place *place, size_t first_hop, size_t end_hop) {
    while (first_hop < end_hop) {
        const crn_part_step step = crn_part_step_at(place, first_hop);
        crn_put_part_step(out, place, step);
        first_hop += step.hop_count;
    }
}

/* A dynamic list or table shows as its items, and not as the struct that holds them. */
static void show_whole_object(crn_buffer *out, crn_document *document, uint32_t object,
                              const crn_value *value) {
    const crn_shape shape = crn_object_shape(document, object);
    const crn_ref whole = {CRN_REF_LOCAL, document->package->objects[object].serial, {NULL, 0}};
    if (crn_is_anonymous(document, object))
        crn_show_briefly(document, out, &crn_any_ref, &(crn_value){.leaf = {.ref = whole}});
    else
        crn_show_briefly(document, out, &shape, value ? value : crn_effective(document, object));
}

static void describe_target(node_draft *draft, crn_listed_target target) {
    cairn_listing *listing = draft->listing;
    if (target.object == CRN_NONE)
        return;
    crn_buffer *out = start_text(draft, &draft->target);
    put_object_path(out, target.section, target.document->package, target.object);
    crn_put_printable(out, target.inside);
    /* A short record can still hold a huge grid. */
    if (target.inside.data || target.section != listing->location.section ||
        crn_record_bytes(target.document, target.object).size > LARGEST_PREVIEWED_RECORD ||
        crn_object_may_hold(listing, target.object, CRN_HOLDS_GRID))
        return;
    const crn_mark mark = crn_model_mark(&target.document->model);
    show_whole_object(start_text(draft, &draft->preview), target.document, target.object, NULL);
    crn_model_rewind(&target.document->model, mark);
}

static cairn_node_kind node_kind_of(const crn_place *place) {
    static const cairn_node_kind of_dynamic[] = {CAIRN_NODE_NOTHING,  CAIRN_NODE_BOOL,   CAIRN_NODE_INTEGER,
                                                 CAIRN_NODE_FLOAT,    CAIRN_NODE_STRING, CAIRN_NODE_BYTES,
                                                 CAIRN_NODE_REFERENCE};
    static const cairn_node_kind of_shape[CRN_KIND_COUNT] = {
        [CRN_BOOL] = CAIRN_NODE_BOOL,     [CRN_F32] = CAIRN_NODE_FLOAT,     [CRN_F64] = CAIRN_NODE_FLOAT,
        [CRN_STRING] = CAIRN_NODE_STRING, [CRN_BYTES] = CAIRN_NODE_BYTES,   [CRN_KEY] = CAIRN_NODE_KEY,
        [CRN_LINK] = CAIRN_NODE_LINK,     [CRN_REF] = CAIRN_NODE_REFERENCE, [CRN_WEAK] = CAIRN_NODE_REFERENCE,
        [CRN_STRUCT] = CAIRN_NODE_STRUCT, [CRN_ARRAY] = CAIRN_NODE_LIST,    [CRN_LIST] = CAIRN_NODE_LIST,
        [CRN_MAP] = CAIRN_NODE_MAP,       [CRN_GRID] = CAIRN_NODE_GRID};
    const crn_document *document = place->document;
    const crn_shape *shape = place->shape;
    if (!place->hops.size && shape->detail == document->table_type)
        return CAIRN_NODE_MAP;
    if (!place->hops.size && shape->detail == document->list_type)
        return CAIRN_NODE_LIST;
    if (shape->kind == CRN_DYNAMIC)
        return of_dynamic[place->value->leaf.kind];
    if (crn_has_names(shape))
        return document->package->schema->enums[shape->detail].is_flags ? CAIRN_NODE_FLAGS : CAIRN_NODE_ENUM;
    return crn_is_integer(shape->kind) ? CAIRN_NODE_INTEGER : of_shape[shape->kind];
}

static const crn_value *baseline_of_object(cairn_listing *listing) {
    const crn_place *place = &listing->location.place;
    crn_document *document = place->document;
    const crn_ref archetype = crn_object_extras(document, place->object).archetype;
    const uint32_t local = crn_target_of(document, archetype);
    if (!listing->baseline)
        listing->baseline = local != CRN_NONE
                                ? crn_effective(document, local)
                                : crn_own_baseline(&document->model, place->object_shape.detail, archetype);
    return listing->baseline;
}

/* What the value at the place would be if its object's record were empty. An element that the baseline has no
 * counterpart of is held against a new one. */
static const crn_value *baseline_of_place(cairn_listing *listing) {
    const crn_place *place = &listing->location.place;
    crn_model *model = &place->document->model;
    const crn_value *baseline = baseline_of_object(listing);
    for (size_t i = 0; i < crn_hop_count(place); i++) {
        const crn_hop *hop = &CRN_ITEMS(&place->hops, crn_hop)[i];
        baseline = crn_real_baseline(model, hop->shape, baseline);
        const bool is_new_list = hop->shape->kind == CRN_LIST && hop->parent->form == CRN_FORM_FILLED &&
                                 (baseline->form != CRN_FORM_FILLED || baseline->count != hop->parent->count);
        if (hop->shape->kind == CRN_GRID && baseline->cells &&
            crn_cell_count(baseline) == crn_cell_count(hop->parent))
            baseline = crn_cell_at(model, hop->shape, baseline, hop->index);
        else if (is_new_list || hop->shape->kind == CRN_GRID)
            baseline = crn_fresh(model, hop->shape->element);
        else
            baseline = crn_child(model, hop->shape, baseline, hop->index, hop->name);
    }
    return baseline;
}

static void describe_state(node_draft *draft) {
    const crn_place *place = &draft->listing->location.place;
    if (place->value->form == CRN_FORM_INHERITED) {
        draft->node.state = CAIRN_STATE_INHERITED;
        return;
    }
    const crn_value *baseline = baseline_of_place(draft->listing);
    if (crn_equal(&place->document->model, place->shape, place->value, baseline))
        return;
    draft->node.state = CAIRN_STATE_CHANGED;
    if (crn_is_leaf(place->shape) && baseline->form != CRN_FORM_INHERITED)
        crn_show_briefly(place->document, start_text(draft, &draft->baseline), place->shape, baseline);
}

static void describe_archetype(node_draft *draft) {
    const crn_place *place = &draft->listing->location.place;
    const crn_package *package = place->document->package;
    const crn_ref archetype = crn_object_extras(place->document, place->object).archetype;
    const uint32_t local = crn_target_of(place->document, archetype);
    if (local != CRN_NONE)
        put_object_path(start_text(draft, &draft->archetype), draft->listing->location.section, package,
                        local);
    else if (archetype.kind == CRN_REF_IMPORT)
        crn_put_printable(start_text(draft, &draft->archetype), package->imports[archetype.target]);
}

static void describe_content(node_draft *draft) {
    const crn_place *place = &draft->listing->location.place;
    cairn_node *node = &draft->node;
    const crn_cells *cells = place->value->cells;
    crn_span bytes = {NULL, 0};
    if (node->kind == CAIRN_NODE_STRING || node->kind == CAIRN_NODE_BYTES)
        bytes = place->value->leaf.text;
    if (cells && place->shape->element->kind == CRN_U8)
        bytes = cells->bytes;
    node->bytes = bytes.data;
    node->size = bytes.size;
    node->width = cells ? cells->width : 0;
    node->height = cells ? cells->height : 0;
    node->part_count = crn_count_parts(place);
    if (!crn_has_names(place->shape))
        return;
    const crn_enum *names = &place->document->package->schema->enums[place->shape->detail];
    for (uint32_t i = 0; i < names->count; i++)
        crn_put(&draft->listing->choices, &names->names[i].name, sizeof names->names[i].name);
}

/* Adds all but the name and the index, and gives the node. The path leaves out `omitted_hop`. */
static bool give_described(node_draft *draft, size_t omitted_hop) {
    const crn_location *location = &draft->listing->location;
    const crn_place *place = &location->place;
    crn_document *document = place->document;
    const size_t hop_count = crn_hop_count(place);
    crn_buffer *out = start_text(draft, &draft->path);
    put_object_path(out, location->section, document->package, place->object);
    put_part_steps(out, place, 0, omitted_hop);
    put_part_steps(out, place, omitted_hop + 1, hop_count);
    crn_put_shape(start_text(draft, &draft->type), document->package->schema, place->shape);
    if (hop_count)
        crn_show_briefly(document, start_text(draft, &draft->value), place->shape, place->value);
    else
        show_whole_object(start_text(draft, &draft->value), document, place->object, place->value);
    draft->node.kind = node_kind_of(place);
    describe_state(draft);
    describe_archetype(draft);
    describe_content(draft);
    describe_target(draft, crn_target_of_place(draft->listing));
    return deliver_draft(draft);
}

bool crn_give_as_object(cairn_listing *listing) {
    const crn_place *place = &listing->location.place;
    node_draft draft = start_draft(listing, CAIRN_ROLE_OBJECT);
    draft.node.index = place->object;
    crn_put_object_name(start_text(&draft, &draft.name), place->document->package, place->object);
    return give_described(&draft, crn_hop_count(place));
}

bool crn_give_place(cairn_listing *listing) {
    const crn_place *place = &listing->location.place;
    if (!place->hops.size)
        return crn_give_as_object(listing);
    crn_part_step last = crn_part_step_at(place, 0);
    if (last.hop_count < crn_hop_count(place))
        last = crn_part_step_at(place, crn_hop_count(place) - 1);
    node_draft draft = start_draft(listing, CAIRN_ROLE_PART);
    draft.node.index = last.index;
    crn_put_part_step(start_text(&draft, &draft.name), place, last);
    return give_described(&draft, crn_hop_count(place));
}

bool crn_give_as_layer(cairn_listing *listing, size_t cell_hop) {
    const crn_place *place = &listing->location.place;
    node_draft draft = start_draft(listing, CAIRN_ROLE_PART);
    draft.node.index = listing->cursor.index;
    put_part_steps(start_text(&draft, &draft.name), place, cell_hop + 1, crn_hop_count(place));
    return give_described(&draft, cell_hop);
}

static node_draft start_root(cairn_listing *listing, uint32_t root) {
    node_draft draft = start_draft(listing, CAIRN_ROLE_ROOT);
    draft.node.index = root;
    crn_put_printable(start_text(&draft, &draft.name),
                      listing->location.place.document->package->roots[root].name);
    return draft;
}

bool crn_give_as_root(cairn_listing *listing, uint32_t root) {
    node_draft draft = start_root(listing, root);
    return give_described(&draft, crn_hop_count(&listing->location.place));
}

bool crn_give_root_itself(cairn_listing *listing, uint32_t root) {
    crn_document *document = listing->location.place.document;
    const crn_root *named = &document->package->roots[root];
    const crn_value value = crn_value_of_ref(document, named->ref);
    node_draft draft = start_root(listing, root);
    draft.node.kind = CAIRN_NODE_REFERENCE;
    draft.node.state = named->ref.kind == CRN_REF_NULL ? CAIRN_STATE_DEFAULT : CAIRN_STATE_CHANGED;
    crn_buffer *out = start_text(&draft, &draft.path);
    crn_put_text(out, crn_prefix_of(listing->location.section->name).text);
    crn_put_printable(out, named->name);
    crn_put_shape(start_text(&draft, &draft.type), document->package->schema, &crn_any_ref);
    crn_show_briefly(document, start_text(&draft, &draft.value), &crn_any_ref, &value);
    describe_target(&draft, crn_target_of_ref(listing, named->ref));
    return deliver_draft(&draft);
}
