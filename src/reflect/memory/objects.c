/* Single objects: making them from defaults or archetypes, and naming them. */
#include <cairn/data.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "reflect/memory/make.h"
#include "reflect/types/describe.h"

/* Fills `object`, or a new one for NULL, from an archetype or else the defaults. */
static void *instantiate(cairn_context *context, const crn_class *type, uint8_t *object,
                         const crn_datum *archetype, cairn_error *error) {
    if (!type)
        return NULL;
    if (object && type->self.lifetime) {
        crn_error_set(error, CAIRN_ERROR_ARGUMENT, "a %s gets its defaults from its constructor",
                      type->options.name);
        return NULL;
    }
    context->operation++;
    const uint8_t *base = archetype ? archetype->snapshot : type->defaults;
    crn_allocation_log allocations;
    crn_allocations_init(&allocations, context, NULL, error);
    allocations.trailing_room = archetype ? archetype->trailing_count : 0;
    /* A copy is built first and the caller's struct is filled last, so that a failure leaves it alone. */
    uint8_t *made = object ? crn_arena_array(&allocations.arena, 1, type->size)
                           : crn_make_object(&allocations, type, allocations.trailing_room);
    if (made && object)
        memcpy(made, base, type->size);
    else if (made)
        crn_start_object(type, made, base);
    const bool done = (made || crn_fail_memory(error)) &&
                      crn_duplicate_struct(&allocations, type, made, base, NULL) &&
                      crn_index_maps(&allocations) &&
                      (crn_notes_reserve(&context->identities, archetype != NULL) || crn_fail_memory(error));
    if (done) {
        made = object ? memcpy(object, made, type->size) : made;
        crn_identities_forget(&context->identities, made);
    }
    crn_note *note = done && archetype ? crn_note_put(&context->identities, made, type) : NULL;
    if (note) {
        note->archetype = archetype;
        note->baseline = base;
    }
    crn_allocations_close(&allocations, done);
    return done ? made : NULL;
}

bool cairn_init(cairn_context *context, cairn_type type, void *object, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    return object ? instantiate(context, crn_describe(context, type, error), object, NULL, error) != NULL
                  : crn_fail(error, CAIRN_ERROR_ARGUMENT, "the object is NULL");
}

void *cairn_new(cairn_context *context, cairn_type type, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    return instantiate(context, crn_describe(context, type, error), NULL, NULL, error);
}

void *cairn_spawn(cairn_context *context, const void *archetype, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const crn_datum *datum = crn_datum_at(context, archetype);
    if (!datum)
        crn_error_set(error, CAIRN_ERROR_ARGUMENT, "an archetype must be a mounted object");
    return datum ? instantiate(context, datum->type, NULL, datum, error) : NULL;
}

const void *cairn_archetype_of(const cairn_context *context, const void *object) {
    const crn_note *note = crn_note_find(&context->identities, object, NULL);
    return note && note->archetype ? note->archetype->address : NULL;
}

void cairn_forget(cairn_context *context, const void *object) {
    if (object)
        crn_identities_forget(&context->identities, object);
}

static const crn_class *class_of_object(cairn_context *context, cairn_type type, const void *object,
                                        cairn_error *error) {
    const crn_class *declared = object ? crn_describe(context, type, error) : NULL;
    if (!object)
        crn_error_set(error, CAIRN_ERROR_ARGUMENT, "the object is NULL");
    const cairn_type real = declared && declared->real_type ? crn_call_real_type(declared, object) : NULL;
    return real ? crn_describe(context, real, error) : declared;
}

bool cairn_set_name(cairn_context *context, cairn_type type, const void *object, const char *name,
                    cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const crn_class *described = class_of_object(context, type, object, error);
    const crn_span text = crn_span_of(name);
    if (!described)
        return false;
    if (name && (!crn_is_object_name(text) || crn_serial_of_name(text)))
        return crn_fail(error, CAIRN_ERROR_ARGUMENT,
                        "\"%.*s\" cannot name an object: it must be an identifier of under %d bytes "
                        "that is not \"null\" and does not end in an underscore and a number",
                        CRN_SHOW(text), CAIRN_NAME_SIZE);
    const char *kept = name ? crn_intern(context, text) : NULL;
    crn_note *note = kept || !name ? crn_note_put(&context->identities, object, described) : NULL;
    if (note)
        crn_note_set_name(&context->identities, note, kept, ++context->operation);
    return note || crn_fail_memory(error);
}

bool cairn_get_name(cairn_context *context, cairn_type type, const void *object, char name[CAIRN_NAME_SIZE],
                    cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const crn_class *described = class_of_object(context, type, object, error);
    if (!described)
        return false;
    const crn_note *note = crn_note_find(&context->identities, object, described);
    if (note && note->name) {
        (void)snprintf(name, CAIRN_NAME_SIZE, "%s", note->name);
        return true;
    }
    crn_identity *identity = crn_identity_put(&context->identities, object);
    if (!identity)
        return crn_fail_memory(error);
    if (crn_own_serial(described, object))
        identity->serial = crn_own_serial(described, object);
    else if (!identity->serial && context->identities.last_serial < CRN_LARGEST_SERIAL)
        identity->serial = ++context->identities.last_serial;
    char type_name[CRN_LINKED_TYPE_SIZE];
    crn_copy_printable(type_name, sizeof type_name, crn_span_of(described->options.name));
    (void)snprintf(name, CAIRN_NAME_SIZE, "%s_%" PRIu32, type_name, identity->serial);
    /* Only the number counts in the reserved form, so it serves when the type's name had to be cut, and when
     * a file has given the usual form to some object. */
    if (strcmp(type_name, described->options.name) != 0 ||
        crn_dictionary_get(&context->numbered_names, crn_span_of(name)) != CRN_ABSENT)
        (void)snprintf(name, CAIRN_NAME_SIZE, "%s__%" PRIu32, type_name, identity->serial);
    return true;
}

bool cairn_link_to(cairn_context *context, cairn_link *link, const char *package, cairn_type type,
                   const void *object, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    cairn_link made = {{0}, {0}};
    if (!crn_is_short_name(crn_span_of(package)))
        return crn_fail(error, CAIRN_ERROR_ARGUMENT,
                        "a package's name must be an identifier of under %d bytes", CAIRN_NAME_SIZE);
    if (!cairn_get_name(context, type, object, made.object, error))
        return false;
    memcpy(made.package, package, strlen(package) + 1);
    *link = made;
    return true;
}
