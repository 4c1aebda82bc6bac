/* A world of many small levels, each a package of one image. */
#include <stdio.h>

#include "bench.h"

typedef struct Clearing {
    int32_t number;
} Clearing;

CAIRN_TYPE(Clearing)
    CAIRN_PROP(number)
CAIRN_END

static Result capture_and_restore(int count, bool free_old) {
    cairn_error error;
    cairn_context *context = cairn_context_create(NULL);
    cairn_image *image = cairn_image_create(context, &error);
    require(image, &error);
    Clearing *level = NULL;
    const cairn_root root = CAIRN_ROOT(Clearing, level);
    char name[32];
    Result result = {0};

    double start = cpu_ms();
    for (int i = 0; i < count; i++) {
        (void)snprintf(name, sizeof name, "level%06d", i);
        level = cairn_new(context, cairn_type_of_Clearing, &error);
        require(level &&
                    cairn_capture(context, image, root, &(cairn_save_options){.package = name}, &error) &&
                    cairn_free(context, root, &error),
                &error);
    }
    result.save_ms = cpu_ms() - start;

    start = cpu_ms();
    for (int i = 0; i < count; i++) {
        (void)snprintf(name, sizeof name, "level%06d", i);
        const cairn_load_options options = {.package = name, .free_old = free_old};
        require(cairn_restore(context, image, root, &options, &error) &&
                    (free_old || cairn_free(context, root, &error)),
                &error);
    }
    result.load_ms = cpu_ms() - start;

    require(cairn_free(context, root, &error), &error);
    cairn_image_destroy(image);
    cairn_context_destroy(context);
    return result;
}

static void run_packages(void) {
    print_heading("packages", "capturing each into one image, and restoring each");
    print_row("1,000", capture_and_restore(1000, false));
    print_row("10,000", capture_and_restore(10000, false));
    print_row("1,000, with free_old", capture_and_restore(1000, true));
    print_row("10,000, with free_old", capture_and_restore(10000, true));
}

BENCH_REPORT(packages, "an image of many packages", run_packages)
