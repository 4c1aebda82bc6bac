/* Runs each input in regressions/TARGET through that target. */
#include <errno.h>

#include "support/check.h"
#include "targets.h"

typedef struct replay {
    const fuzz_target *target;
    char folder[CAIRN_PATH_SIZE];
    int count;
} replay;

static void replay_file(void *state, const char *name) {
    replay *progress = state;
    char path[2 * CAIRN_PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/%s", progress->folder, name);
    (void)fprintf(stderr, "%s\n", path);
    size_t size;
    uint8_t *bytes = read_whole_file(path, &size);
    progress->target->run((input){bytes, size});
    free(bytes);
    progress->count++;
}

/* Otherwise most inputs would stop at their first checksum, and test nothing. */
static void check_that_checksums_are_ignored(void) {
    static const char text[] = "cairn 1\nend cairn 0000000000000000\n";
    cairn_context *cairn = cairn_context_create(NULL);
    const cairn_load_options strict = {.refuse_edited = true};
    cairn_image *image = cairn_image_read_memory(cairn, text, sizeof text - 1, &strict, &error);
    CHECK(image);
    cairn_image_destroy(image);
    cairn_context_destroy(cairn);
}

int main(void) {
    check_that_checksums_are_ignored();
    replay progress = {.target = fuzz_targets};
    for (; progress.target->name; progress.target++) {
        (void)snprintf(progress.folder, sizeof progress.folder, "%s/tests/fuzz/regressions/%s", SOURCE_DIR,
                       progress.target->name);
        const int result = cairn_system_files()->list(NULL, progress.folder, replay_file, &progress);
        CHECK(result == 0 || result == ENOENT);
    }
    CHECK(progress.count > 0);
    return 0;
}
