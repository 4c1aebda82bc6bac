#include "history/digest.h"

#include <cairn/history.h>

#include "base/error.h"

enum {
    OBJECTS_IN_FOLD = 32
};

static bool digest_roots(crn_digester *job, const crn_roots *roots) {
    for (size_t i = 0; i < crn_root_count(roots); i++) {
        const crn_live_root *root = crn_root_at(roots, i);
        const uint8_t *target = root->in_place ? root->address : crn_load_pointer(root->address);
        if (!target) {
            crn_digest_word(job, 0);
        } else if (!crn_digest_target(job, target, root->type, 0, true)) {
            crn_error_prepend_path(job->reader.error, "%s", root->name);
            return false;
        }
    }
    return true;
}

/* Reading an object gives places to those that it refers to, so the list grows on the way. */
static bool digest_objects(crn_digester *job) {
    const crn_walk *walk = job->places.walk;
    for (uint32_t i = 0; i < job->places.count; i++) {
        const crn_found *found = crn_walk_at(walk, job->places.indices[i]);
        const crn_class *type = crn_class_at(job->reader.context, found->class_id);
        const crn_recipe *recipe = crn_recipe_of(&job->book, type);
        if (!recipe)
            return crn_fail_memory(job->reader.error);
        if (i % OBJECTS_IN_FOLD == 0)
            crn_digest_word(job, crn_fold_words(job, 0));
        crn_digest_word(job, recipe->name_hash);
        if (!crn_digest_struct(job, type, found->address, NULL))
            return crn_fail_on_route(walk, found->address);
    }
    return true;
}

static bool digest_walk(crn_walk *walk, uint64_t *digest) {
    cairn_context *context = walk->visitor.context;
    cairn_error *error = walk->visitor.error;
    const crn_buffer empty = {.allocator = &context->host.allocator};
    crn_writer unused; /* crn_refer lists imports in it */
    crn_writer_init(&unused, empty.allocator);
    crn_digester job = {
        .reader = {.context = context,
                   .error = error,
                   .closure = walk->roots->closure,
                   .writer = &unused,
                   .walk = walk,
                   .path = empty},
        .book = {&walk->arena, CRN_NEW(&walk->arena, const crn_recipe *, crn_class_count(context))},
        .words = empty};
    const bool has_room = job.book.by_class_id && crn_reserve(&job.words, CRN_DIGEST_WORD);
    bool done = has_room ? crn_places_open(&job.places, walk) : crn_fail_memory(error);
    done = done && digest_roots(&job, walk->roots) && digest_objects(&job);
    if (done && job.words.failed)
        done = crn_fail_memory(error);
    if (done)
        *digest = crn_fold_words(&job, 0);
    crn_places_close(&job.places);
    crn_buffer_free(&job.words);
    crn_buffer_free(&job.reader.path);
    crn_writer_free(&unused);
    return done;
}

bool cairn_digest(cairn_context *context, cairn_root roots, uint64_t *digest, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    *digest = 0;
    crn_roots opened = {0};
    crn_walk walk;
    crn_walk_init(&walk, context, &opened, false, error);
    const bool done = crn_roots_open(context, roots, CRN_NAMES_IGNORED, &opened, error) &&
                      crn_walk_run(&walk) && digest_walk(&walk, digest);
    crn_walk_free(&walk);
    crn_buffer_free(&opened.list);
    return done;
}
