/* Questions about a graph: where an object is, and what points into it. */
#include "reflect/walk/search.h"
#include "base/error.h"
#include "base/text.h"
#include "reflect/types/describe.h"

uint32_t crn_serial_of(const cairn_context *context, const crn_class *type, const void *object) {
    const uint32_t own = crn_own_serial(type, object);
    return own || !context->identities.count ? own : crn_identity_slot(&context->identities, object)->serial;
}

uint8_t *crn_find_object(const crn_walk *walk, crn_span name, const crn_class **type) {
    const cairn_context *context = walk->visitor.context;
    crn_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < crn_root_count(walk->roots); i++) {
        const crn_live_root *root = crn_root_at(walk->roots, i);
        uint8_t *address = root->in_place ? root->address : crn_load_pointer(root->address);
        crn_nearest_offer(&nearest, crn_span_of(address ? root->name : ""));
        if (!address || !crn_span_is(name, root->name))
            continue;
        *type = root->in_place ? NULL : crn_real_class(walk, root->type, address);
        *type = *type ? *type : root->type;
        return address;
    }
    const uint32_t serial = crn_serial_of_name(name);
    const crn_found *match = NULL;
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        const crn_class *candidate = crn_class_at(context, found->class_id);
        const crn_note *note = crn_note_find(&context->identities, found->address, candidate);
        if (note && note->name)
            crn_nearest_offer(&nearest, crn_span_of(note->name));
        if ((note && note->name && crn_span_is(name, note->name)) ||
            (!match && serial && crn_serial_of(context, candidate, found->address) == serial &&
             crn_name_fits_type(name, candidate->options.name, candidate->options.was)))
            match = found;
    }
    if (match) {
        *type = crn_class_at(context, match->class_id);
        return crn_writable(match->address);
    }
    crn_error_set(walk->visitor.error, CAIRN_ERROR_NOT_FOUND, "no root or object \"%.*s\"", CRN_SHOW(name));
    crn_nearest_suggest(&nearest, walk->visitor.error);
    return NULL;
}

void *cairn_find(cairn_context *context, cairn_root roots, const char *name, cairn_type type,
                 cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const crn_class *wanted = type ? crn_describe(context, type, error) : NULL;
    if (type && !wanted)
        return NULL;
    crn_roots opened = {0};
    crn_walk walk;
    const crn_class *found = NULL;
    uint8_t *object = NULL;
    crn_walk_init(&walk, context, &opened, false, error);
    if (crn_roots_open(context, roots, CRN_NAMES_IGNORED, &opened, error) && crn_walk_run(&walk))
        object = crn_find_object(&walk, crn_span_of(name), &found);
    if (object && wanted && !crn_is_a(found, wanted)) {
        crn_error_set(error, CAIRN_ERROR_TYPE, "%s is a %s, not a %s", name, found->options.name,
                      wanted->options.name);
        object = NULL;
    }
    crn_walk_free(&walk);
    crn_buffer_free(&opened.list);
    return object;
}

typedef struct reporter {
    crn_visitor visitor;
    const crn_walk *package;
    const crn_walk *others;
    const uint8_t *object;
    void (*found)(void *user, const char *path);
    void *user;
} reporter;

static bool is_in_package(const reporter *report, const void *address) {
    const crn_region *region = crn_regions_find(report->package, address);
    return region && !crn_datum_at(report->visitor.context, region->owner);
}

static bool report_pointer(crn_visitor *visitor, const crn_node *node, const uint8_t *target,
                           const crn_class *type, const crn_frame *frame) {
    (void)node;
    (void)type;
    const reporter *report = (reporter *)visitor;
    if (!is_in_package(report, target))
        return true;
    /* The path is built as an error's would be. */
    cairn_error *place = crn_error_clear(report->others->visitor.error);
    crn_fail_in_frame(visitor->context, frame, place);
    crn_fail_on_route(report->others, report->object);
    report->found(report->user, place->path);
    return true;
}

static bool report_all(reporter *report, crn_walk *others) {
    cairn_error place;
    others->visitor.error = &place;
    for (size_t i = 0; i < crn_root_count(others->roots); i++) {
        const crn_live_root *root = crn_root_at(others->roots, i);
        if (!root->in_place && is_in_package(report, crn_load_pointer(root->address)))
            report->found(report->user, root->name);
    }
    bool visited = true;
    for (size_t i = 0; visited && i < crn_walk_count(others); i++) {
        report->object = crn_walk_at(others, i)->address;
        visited = crn_visit_struct(&report->visitor,
                                   crn_class_at(report->visitor.context, crn_walk_at(others, i)->class_id),
                                   report->object, NULL);
    }
    others->visitor.error = report->visitor.error;
    return visited;
}

bool cairn_list_incoming(cairn_context *context, cairn_root package, cairn_root others,
                         void (*found)(void *user, const char *path), void *user, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_roots roots[2] = {{.list = {.allocator = &context->host.allocator}},
                          {.list = {.allocator = &context->host.allocator}}};
    crn_walk walks[2];
    crn_walk_init(&walks[0], context, &roots[0], false, error);
    crn_walk_init(&walks[1], context, &roots[1], false, error);
    walks[0].exact = true;
    walks[1].stop_at = &walks[0];
    reporter report = {
        {.context = context, .error = error, .interest = CRN_FOLLOWS | CRN_POINTS, .pointer = report_pointer},
        &walks[0],
        &walks[1],
        NULL,
        found,
        user};
    const bool done = crn_roots_open(context, package, CRN_NAMES_IGNORED, &roots[0], error) &&
                      crn_roots_open(context, others, CRN_NAMES_IGNORED, &roots[1], error) &&
                      crn_walk_run(&walks[0]) && crn_walk_run(&walks[1]) && report_all(&report, &walks[1]);
    for (size_t i = 0; i < 2; i++) {
        crn_walk_free(&walks[i]);
        crn_buffer_free(&roots[i].list);
    }
    return done;
}
