/* Pairs the game's roots and bindings with the file's. */
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "package/live/decode_named.h"
#include "package/live/restore.h"
#include "package/live/stale.h"

static uint32_t find_root(const crn_package *package, crn_span name) {
    for (uint32_t i = 0; i < package->root_count; i++)
        if (crn_span_equal(package->roots[i].name, name))
            return i;
    return CRN_NONE;
}

static bool fail_at_root(const crn_load *load, const char *name) {
    crn_error_prepend_path(load->decoder.error, "%s", name);
    return false;
}

static void report_root(const crn_load *load, cairn_change_kind kind, crn_span name, const char *what) {
    const cairn_load_options *options = load->request->options;
    char root[CAIRN_NAME_SIZE];
    char message[CAIRN_NAME_SIZE + 64];
    if (!options->report || load->attempt)
        return;
    (void)snprintf(root, sizeof root, "%.*s", CRN_SHOW(name));
    (void)snprintf(message, sizeof message, "the root %s is %s", root, what);
    options->report(options->user, &(cairn_change){kind, NULL, root, message});
}

static uint32_t whole_object(const crn_package *package, uint32_t root) {
    const crn_ref ref = root == CRN_NONE ? (crn_ref){0} : package->roots[root].ref;
    return ref.kind == CRN_REF_LOCAL && !ref.text.data ? crn_package_index(package, ref.target) : CRN_NONE;
}

static bool root_has_type(const crn_load *load, const crn_plan *plan, uint32_t root, const crn_class *type) {
    const uint32_t object = whole_object(&load->package, root);
    const crn_struct_plan *paired =
        object == CRN_NONE ? NULL : plan->objects[load->package.objects[object].type];
    return paired && crn_is_a(paired->live, type);
}

static bool is_in_use(const crn_roots *roots, crn_span name) {
    for (size_t i = 0; i < crn_root_count(roots); i++)
        if (crn_span_is(name, crn_root_at(roots, i)->name))
            return true;
    return false;
}

uint32_t crn_root_in_file(const crn_load *load, const crn_plan *plan, const crn_live_root *root) {
    const uint32_t namesake = find_root(&load->package, crn_span_of(root->name));
    if (namesake != CRN_NONE)
        return namesake;
    const crn_roots *roots = load->request->roots;
    const char *names = root->was;
    for (crn_span name; crn_next_word(&names, &name);)
        if (!is_in_use(roots, name) && find_root(&load->package, name) != CRN_NONE)
            return find_root(&load->package, name);
    /* Where a root may be missing, one of another type is some other root. */
    const bool is_lone = root->name_is_implied && crn_root_count(roots) == 1 && load->package.root_count == 1;
    return is_lone && (!load->request->options->default_missing_roots ||
                       root_has_type(load, plan, 0, root->type))
               ? 0
               : CRN_NONE;
}

static bool match_root(crn_load *load, size_t index) {
    const crn_package *package = &load->package;
    const crn_live_root *root = crn_root_at(load->request->roots, index);
    const uint32_t found = crn_root_in_file(load, load->decoder.plan, root);
    if (found != CRN_NONE && !crn_span_is(package->roots[found].name, root->name) &&
        crn_has_word(root->was, package->roots[found].name))
        report_root(load, CAIRN_CHANGE_RENAMED, crn_span_of(root->name), "in the file under a former name");
    load->root_in_file[index] = found;
    if (found != CRN_NONE || load->request->options->default_missing_roots)
        return true;
    crn_nearest nearest = {.wanted = crn_span_of(root->name)};
    for (uint32_t i = 0; i < package->root_count; i++)
        crn_nearest_offer(&nearest, package->roots[i].name);
    crn_error_set(load->decoder.error, CAIRN_ERROR_NOT_FOUND, "the file has no root \"%s\"", root->name);
    crn_nearest_suggest(&nearest, load->decoder.error);
    return false;
}

/* A root that gets its defaults, beside an unknown one of its type, has most likely been renamed. */
static void warn_of_renaming(const crn_load *load, uint32_t unknown) {
    const crn_roots *roots = load->request->roots;
    for (size_t i = 0; i < crn_root_count(roots); i++) {
        if (load->root_in_file[i] != CRN_NONE ||
            !root_has_type(load, load->decoder.plan, unknown, crn_root_at(roots, i)->type))
            continue;
        cairn_error warning;
        crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_NOT_FOUND,
                      "the file has no root \"%s\", but has \"%.*s\" of the same type; if it was renamed, "
                      "use cairn_root_was",
                      crn_root_at(roots, i)->name, CRN_SHOW(load->package.roots[unknown].name));
        crn_warn(&load->decoder.context->host, &warning);
    }
}

static bool check_unknown_roots(crn_load *load) {
    const crn_roots *roots = load->request->roots;
    for (uint32_t found = 0; found < load->package.root_count; found++) {
        crn_nearest nearest = {.wanted = load->package.roots[found].name};
        bool wanted = false;
        for (size_t i = 0; i < crn_root_count(roots); i++)
            wanted = wanted || load->root_in_file[i] == found;
        if (wanted)
            continue;
        load->has_unknown_roots = true;
        report_root(load, CAIRN_CHANGE_UNKNOWN, nearest.wanted, "not known to this load");
        warn_of_renaming(load, found);
        if (!load->decoder.rejects_unknown)
            continue;
        for (size_t i = 0; i < crn_root_count(roots); i++)
            crn_nearest_offer(&nearest, crn_span_of(crn_root_at(roots, i)->name));
        crn_error_set(load->decoder.error, CAIRN_ERROR_UNKNOWN, "the game has no root \"%.*s\"",
                      CRN_SHOW(nearest.wanted));
        crn_nearest_suggest(&nearest, load->decoder.error);
        return false;
    }
    return true;
}

uint32_t crn_bound_object(const crn_package *package, const cairn_binding *binding) {
    const crn_span name = crn_span_of(binding->object);
    const uint32_t root = find_root(package, name);
    return root != CRN_NONE ? whole_object(package, root) : crn_package_find(package, name);
}

static bool bind(crn_load *load, const cairn_binding *binding) {
    const crn_span name = crn_span_of(binding->object);
    const crn_class *type = crn_find_class(load->decoder.context, binding->type);
    const uint32_t index = crn_bound_object(&load->package, binding);
    if (!type || !binding->address)
        return crn_fail(load->decoder.error, CAIRN_ERROR_ARGUMENT,
                        "the binding of \"%.*s\" needs an address, and a type that the roots reach",
                        CRN_SHOW(name));
    if (index == CRN_NONE)
        return crn_fail(load->decoder.error, CAIRN_ERROR_NOT_FOUND, "the file has no object \"%.*s\" to bind",
                        CRN_SHOW(name));
    return crn_load_in_place(load, index, binding->address, type) || fail_at_root(load, binding->object);
}

static bool give_defaults(crn_load *load, size_t index) {
    crn_decoder *decoder = &load->decoder;
    const crn_live_root *root = crn_root_at(load->request->roots, index);
    const crn_class *type = root->type;
    report_root(load, CAIRN_CHANGE_DEFAULTED, crn_span_of(root->name), "not in the file");
    load->root_values[index] = root->in_place ? root->address : crn_load_pointer(root->address);
    if (load->request->options->mode == CAIRN_LOAD_PATCH && load->root_values[index])
        return true;
    uint8_t *object = root->in_place ? root->address : crn_make_object(&decoder->lasting, type, 0);
    if (!object || (root->in_place && !crn_decoder_claim(decoder, object, type)))
        return false;
    if (root->in_place)
        crn_copy_described(&type->self, object, type->defaults);
    else
        crn_start_object(type, object, type->defaults);
    load->root_values[index] = object;
    decoder->lasting.object = CRN_NONE;
    crn_put(&load->defaulted, &(crn_slot){object, type}, sizeof(crn_slot));
    decoder->in_place = root->in_place;
    if (type->self.traits & CRN_HOLDS_EXISTING &&
        !CRN_FEATURE(decoder->context, crn_reset_existing)(decoder, &type->self, object, NULL))
        return false;
    return (!load->defaulted.failed || crn_fail_memory(decoder->error)) &&
           crn_duplicate_struct(&decoder->lasting, type, object, type->defaults, NULL);
}

static bool follow_root(crn_load *load, size_t index) {
    crn_decoder *decoder = &load->decoder;
    const crn_live_root *root = crn_root_at(load->request->roots, index);
    const uint32_t found = load->root_in_file[index];
    crn_ref ref = found == CRN_NONE ? (crn_ref){0} : load->package.roots[found].ref;
    if (!root->in_place && !crn_decoder_claim(decoder, root->address, NULL))
        return false;
    if (found == CRN_NONE || (root->in_place && ref.kind == CRN_REF_NULL))
        return give_defaults(load, index);
    if (!root->in_place && !crn_bypass_unknown(decoder, NULL, found, &ref))
        return false;
    const uint32_t object = ref.kind == CRN_REF_LOCAL && !ref.text.data
                                ? crn_package_index(&load->package, ref.target)
                                : CRN_NONE;
    if (object != CRN_NONE && !decoder->slots[object].type)
        return crn_fail(decoder->error, CAIRN_ERROR_TYPE, "the file has a %s, not a %s",
                        load->package.schema->types[load->package.objects[object].type].name,
                        root->type->options.name);
    load->root_nodes[index] =
        (crn_node){.form = CAIRN_I_FORM_REF, .kind = CRN_REF, .size = sizeof(void *), .target = root->type};
    return crn_decode_pointer(decoder, &load->root_nodes[index], ref, (uint8_t *)&load->root_values[index],
                              NULL);
}

bool crn_bind_roots(crn_load *load) {
    const crn_roots *roots = load->request->roots;
    const cairn_load_options *options = load->request->options;
    const size_t count = crn_root_count(roots);
    crn_arena *arena = &load->decoder.passing.arena;
    load->root_in_file = CRN_NEW(arena, uint32_t, count);
    load->root_values = CRN_NEW(arena, uint8_t *, count);
    load->root_nodes = CRN_NEW(arena, crn_node, count);
    if (!load->root_in_file || !load->root_values || !load->root_nodes)
        return crn_fail_memory(load->decoder.error);
    /* Everything that has a place gets it before any reference can make it anew. */
    for (size_t i = 0; i < count; i++) {
        const crn_live_root *root = crn_root_at(roots, i);
        if (!match_root(load, i))
            return false;
        const uint32_t object =
            root->in_place ? whole_object(&load->package, load->root_in_file[i]) : CRN_NONE;
        if (object != CRN_NONE && !crn_load_in_place(load, object, root->address, root->type))
            return fail_at_root(load, root->name);
    }
    for (size_t i = 0; i < options->binding_count; i++)
        if (!bind(load, &options->bindings[i]))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!follow_root(load, i))
            return fail_at_root(load, crn_root_at(roots, i)->name);
    return check_unknown_roots(load);
}

void crn_store_roots(const crn_load *load) {
    for (size_t i = 0; i < crn_root_count(load->request->roots); i++)
        if (!crn_root_at(load->request->roots, i)->in_place)
            crn_store_pointer(crn_root_at(load->request->roots, i)->address, load->root_values[i]);
}

bool crn_check_roots(crn_load *load) {
    load->decoder.object = CRN_NONE;
    for (size_t i = 0; i < crn_root_count(load->request->roots); i++) {
        const crn_live_root *root = crn_root_at(load->request->roots, i);
        if (root->in_place && load->root_values[i] != root->address)
            return crn_fail(load->decoder.error, CAIRN_ERROR_TYPE,
                            "the file has it as a part of something that is loaded elsewhere") ||
                   fail_at_root(load, root->name);
    }
    return true;
}
