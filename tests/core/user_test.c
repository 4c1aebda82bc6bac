/* Callbacks that are given the context's `user`. */
#include "support/support.h"

#include <stdlib.h>

TestSuite(user, .timeout = TEST_TIMEOUT);

typedef struct Calls {
    size_t width;
    int init, construct, destruct, real_type, vacant, baseline, validate, when, migrate, generate, undo;
} Calls;

typedef struct Pen {
    int sort;
} Pen;

typedef struct Quill {
    Pen pen;
    int ink, *marks;
} Quill;

CAIRN_DECLARE(Quill);

static void init(void *object, void *calls) {
    ((Quill *)object)->ink = 9;
    ((Calls *)calls)->init++;
}

static bool construct(void *object, void *calls) {
    (void)object;
    return ++((Calls *)calls)->construct;
}

static void destruct(void *object, void *calls) {
    (void)object;
    ((Calls *)calls)->destruct++;
}

static cairn_type real_type(const void *object, void *calls) {
    (void)object;
    ((Calls *)calls)->real_type++;
    return CAIRN_TYPE_OF(Quill);
}

static bool vacant(const void *object, void *calls) {
    (void)object;
    return !++((Calls *)calls)->vacant;
}

static const void *baseline(const void *object, void *calls) {
    (void)object;
    ((Calls *)calls)->baseline++;
    return NULL;
}

static bool validate(const void *object, cairn_error *problem, void *calls) {
    (void)object, (void)problem;
    return ++((Calls *)calls)->validate;
}

static bool when(const cairn_scope *scope, void *calls) {
    (void)scope;
    return ++((Calls *)calls)->when;
}

static size_t width(const cairn_scope *scope, void *calls) {
    (void)scope;
    return ((Calls *)calls)->width;
}

CAIRN_TYPE(Pen, .real_type = CAIRN_WITH_USER(real_type))
    CAIRN_PROP(sort)
    CAIRN_SUBTYPE(Quill)
CAIRN_END

CAIRN_TYPE(Quill, .init = CAIRN_WITH_USER(init), .construct = CAIRN_WITH_USER(construct),
           .destruct = CAIRN_WITH_USER(destruct), .vacant = CAIRN_WITH_USER(vacant),
           .baseline = CAIRN_WITH_USER(baseline), .validate = CAIRN_WITH_USER(validate))
    CAIRN_BASE(pen, Pen)
    CAIRN_PROP(ink, .when = CAIRN_WITH_USER(when))
    CAIRN_FIELD(marks, CAIRN_OF_LIST(CAIRN_COMPUTED(CAIRN_WITH_USER(width)), CAIRN_OF_VALUE))
CAIRN_END

Test(user, each_callback_gets_that_of_its_own_context) {
    Calls saving = {.width = 3};
    Calls loading = {.width = 3};
    cairn_context *saver = cairn_context_create(&(cairn_context_options){.user = &saving});
    cairn_context *loader = cairn_context_create(&(cairn_context_options){.user = &loading});
    Quill quill = {.ink = 4, .marks = (int[]){1, 2, 3}};
    Pen *pen = &quill.pen;
    ASSERT_OK(cairn_save_file(saver, temp_path("save"), CAIRN_ROOT(Pen, pen), NULL, &error));
    ASSERT_OK(cairn_load_file(loader, temp_path("save"), CAIRN_ROOT(Pen, pen), NULL, &error));
    cr_assert(((Quill *)pen)->ink == 4 && ((Quill *)pen)->marks[2] == 3);
    ASSERT_OK(cairn_free(loader, CAIRN_ROOT(Pen, pen), &error));
    cr_assert(saving.init == 1 && saving.real_type && saving.vacant && saving.baseline && saving.when);
    cr_assert(!saving.construct && !saving.destruct && !saving.validate);
    cr_assert(loading.init == 1 && loading.construct == 1 && loading.destruct == 1 && loading.validate == 1);
    cairn_context_destroy(saver);
    cairn_context_destroy(loader);
}

typedef struct Rune {
    const char *name;
} Rune;

typedef struct Tome {
    int pages;
} Tome, OldTome;

static Rune runes[] = {{"ash"}};
CAIRN_TABLE(known_runes, Rune, runes, 1, name)

static bool migrate(cairn_migration *tome, cairn_error *problem, void *calls) {
    (void)tome, (void)problem;
    return ++((Calls *)calls)->migrate;
}

static bool generate(const void *object, cairn_error *problem, void *calls) {
    (void)object, (void)problem;
    return ++((Calls *)calls)->generate;
}

static void undo(void *calls) {
    ((Calls *)calls)->undo++;
}

static bool refuse(const void *object, cairn_error *problem) {
    (void)object;
    return cairn_refuse(problem, "it is cursed");
}

CAIRN_TYPE(OldTome, .name = "Tome")
    CAIRN_PROP(pages)
CAIRN_END

CAIRN_TYPE(Tome, .version = 1, .validate = refuse)
    CAIRN_PROP(pages)
    CAIRN_MIGRATION(0, CAIRN_WITH_USER(migrate))
    CAIRN_GENERATES(known_runes, CAIRN_WITH_USER(generate), CAIRN_WITH_USER(undo))
CAIRN_END

Test(user, migrations_and_generators_get_it_beside_callbacks_that_do_not) {
    Calls calls = {0};
    cairn_context *cairn = cairn_context_create(&(cairn_context_options){.user = &calls});
    Tome tome = {2};
    ASSERT_OK(cairn_save_file(cairn, temp_path("save"), CAIRN_IN_PLACE(OldTome, tome), NULL, &error));
    cairn_forget_types(cairn);
    cr_assert_not(cairn_load_file(cairn, temp_path("save"), CAIRN_IN_PLACE(Tome, tome), NULL, &error));
    cr_assert_str_eq(error.reason, "it is cursed");
    cr_assert(calls.migrate == 1 && calls.generate == 1 && calls.undo == 1);
    cairn_context_destroy(cairn);
}
