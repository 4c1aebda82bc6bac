#include <pthread.h>
#include <stdlib.h>

#include "support/support.h"

TestSuite(depth, .timeout = TEST_TIMEOUT);

typedef struct Link {
    int32_t number;
    struct Link *next;
} Link;

CAIRN_TYPE(Link)
    CAIRN_PROP(number)
    CAIRN_REF(next, Link)
CAIRN_END

enum {
    LENGTH = 1000000
};

typedef struct trial {
    cairn_format format;
    bool ring;
    bool passed;
} trial;

static void *run_trial(void *argument) {
    trial *self = argument;
    cairn_context *context = cairn_context_create(NULL);
    Link *first = calloc(LENGTH, sizeof *first);
    for (int32_t i = 0; i < LENGTH; i++)
        first[i] = (Link){i, i + 1 < LENGTH ? &first[i + 1] : self->ring ? first : NULL};
    Link *loaded = NULL;
    cairn_buffer saved;
    self->passed =
        cairn_save_memory(context, &saved, CAIRN_ROOT(Link, first),
                          &(cairn_save_options){.format = self->format}, &error) &&
        cairn_load_memory(context, saved.data, saved.size, CAIRN_ROOT(Link, loaded), NULL, &error) &&
        cairn_compare(context, CAIRN_ROOT(Link, first), CAIRN_ROOT(Link, loaded), &error) == CAIRN_EQUAL;
    const Link *at = loaded;
    for (int32_t i = 0; self->passed && i < LENGTH; i++) {
        self->passed = at && at->number == i;
        at = at ? at->next : NULL;
    }
    self->passed = self->passed && at == (self->ring ? loaded : NULL) &&
                   cairn_free(context, CAIRN_ROOT(Link, loaded), &error);
    cairn_buffer_free(&saved);
    free(first);
    cairn_context_destroy(context);
    return NULL;
}

static void assert_passes_on_a_small_stack(cairn_format format, bool ring) {
    trial attempt = {format, ring, false};
    pthread_attr_t attributes;
    pthread_t thread;
    cr_assert_eq(pthread_attr_init(&attributes), 0);
    cr_assert_eq(pthread_attr_setstacksize(&attributes, (size_t)64 * 1024), 0);
    cr_assert_eq(pthread_create(&thread, &attributes, run_trial, &attempt), 0);
    cr_assert_eq(pthread_join(thread, NULL), 0);
    ASSERT_OK(attempt.passed);
}

Test(depth, a_chain_of_a_million_needs_no_stack) {
    assert_passes_on_a_small_stack(CAIRN_FORMAT_BINARY, false);
    assert_passes_on_a_small_stack(CAIRN_FORMAT_TEXT, false);
}

Test(depth, a_ring_of_a_million_needs_no_stack) {
    assert_passes_on_a_small_stack(CAIRN_FORMAT_BINARY, true);
    assert_passes_on_a_small_stack(CAIRN_FORMAT_TEXT, true);
}
