#include "tables/patching.h"

cairn_context *context;
char report[8192];
char warnings[2048];

static cairn_format format;

static void add_line(char *lines, size_t room, const char *line) {
    const size_t used = strlen(lines);
    (void)snprintf(lines + used, room - used, "%s\n", line);
}

static void note_warning(void *user, const cairn_error *warning) {
    (void)user;
    add_line(warnings, sizeof warnings, warning->message);
}

static void note_change(void *user, const cairn_change *change) {
    (void)user;
    add_line(report, sizeof report, change->message);
}

void quit(void) {
    cairn_context_destroy(context);
    context = NULL;
}

void restart_with(counting_heap *heap) {
    cairn_context_options options = {.warn = note_warning};
    if (heap)
        options.allocator = counting_allocator(heap);
    quit();
    context = cairn_context_create(&options);
    cr_assert_not_null(context);
}

void restart(void) {
    restart_with(NULL);
}

bool use_format(size_t index) {
    static const cairn_format formats[] = {
        CAIRN_FORMAT_BINARY,
        CAIRN_FORMAT_TEXT,
#ifdef CAIRN_WITH_JANSSON
        CAIRN_FORMAT_JSON,
#endif
    };
    if (index == COUNT(formats))
        return false;
    format = formats[index];
    restart();
    return true;
}

const char *save_path(void) {
    return temp_path("game.cairn");
}

void save(cairn_root roots) {
    ASSERT_OK(cairn_save_file(context, save_path(), roots, &(cairn_save_options){.format = format}, &error));
}

bool load(cairn_root roots, const cairn_load_options *options) {
    cairn_load_options reporting = options ? *options : (cairn_load_options){0};
    reporting.report = note_change;
    report[0] = '\0';
    warnings[0] = '\0';
    return cairn_load_file(context, save_path(), roots, &reporting, &error);
}

bool file_says(const char *text) {
    cairn_buffer printed;
    cairn_image *image = cairn_image_read_file(context, save_path(), NULL, &error);
    ASSERT_OK(image);
    ASSERT_OK(cairn_image_write_memory(image, &printed, NULL, &error));
    const bool found = strstr((const char *)printed.data, text) != NULL;
    cairn_buffer_free(&printed);
    cairn_image_destroy(image);
    return found;
}
