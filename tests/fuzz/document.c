/* Everything that the tool does with a file. What passes the check must convert, and read back the same. */
#include "support/check.h"
#include "targets.h"

static void check_finding(void *user, const cairn_finding *finding) {
    (void)user;
    check_printable(finding->path);
    check_printable(finding->message);
    check_printable(finding->before);
    check_printable(finding->after);
}

static const cairn_document_options reporting = {.report = check_finding};

static void convert(cairn_context *cairn, const cairn_image *image, size_t choice) {
    const bool is_valid = check_outcome(cairn_image_check(image, &reporting, &error), &error);
    const cairn_save_options options = {.format = (cairn_format)(choice % 3),
                                        .chunks = (cairn_chunks)(choice % 2)};
    cairn_buffer saved;
    if (!check_outcome(cairn_image_write_memory(image, &saved, &options, &error), &error)) {
        CHECK(!is_valid || is_excused(&error));
        return;
    }
    cairn_image *again = cairn_image_read_memory(cairn, saved.data, saved.size, NULL, &error);
    CHECK(again || !is_valid || is_excused(&error));
    if (again && is_valid)
        CHECK(cairn_image_diff(image, again, NULL, &error) == CAIRN_EQUAL || is_excused(&error));
    cairn_image_destroy(again);
    cairn_buffer_free(&saved);
}

static void check_node(void *user, const cairn_node *node) {
    const char *const texts[] = {node->path,   node->package,  node->name,      node->type,   node->value,
                                 node->target, node->baseline, node->archetype, node->preview};
    (void)user;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        check_printable(texts[i]);
    for (size_t i = 0; i < node->choice_count; i++)
        check_printable(node->choices[i]);
}

static void browse(const cairn_image *image, const char *path) {
    cairn_listing *listing = cairn_listing_create(image, &error);
    for (int kind = 0; listing && kind <= CAIRN_QUERY_GRIDS; kind++) {
        const bool takes_package = kind == CAIRN_QUERY_ROOTS || kind == CAIRN_QUERY_OBJECTS;
        const cairn_query query = {(cairn_query_kind)kind, takes_package ? NULL : path, check_node,
                                   .most = 20};
        check_outcome(cairn_listing_query(listing, &query, NULL, &error), &error);
    }
    cairn_listing_destroy(listing);
}

static void show(const cairn_image *image, const char *path) {
    cairn_buffer text;
    check_text(cairn_image_get(image, path, &text, NULL, &error), &text, &error);
    check_text(cairn_image_summary(image, &text, NULL, &error), &text, &error);
    check_text(cairn_image_graph(image, &text, NULL, &error), &text, &error);
    if (check_outcome(cairn_image_write_plain_json(image, &text, &error), &error))
        cairn_buffer_free(&text);
    cairn_picture picture;
    if (check_outcome(cairn_image_draw(image, path, &picture, NULL, &error), &error)) {
        CHECK(picture.pixels.size == (uint64_t)picture.width * picture.height * 3);
        cairn_buffer_free(&picture.pixels);
    }
}

static void work_on_one(cairn_context *cairn, input file, const char *path, const char *value) {
    cairn_buffer edited;
    if (check_outcome(cairn_edit_memory(cairn, file.bytes, file.size, path, value, &edited, NULL, &error),
                      &error))
        cairn_buffer_free(&edited);

    cairn_image *image = cairn_image_read_memory(cairn, file.bytes, file.size, NULL, &error);
    if (!check_outcome(image, &error) || !cairn_image_check(image, NULL, NULL)) {
        cairn_image *salvaged = cairn_image_salvage(cairn, file.bytes, file.size, NULL, &reporting, &error);
        if (check_outcome(salvaged, &error))
            convert(cairn, salvaged, file.size);
        cairn_image_destroy(salvaged);
    }
    if (image) {
        show(image, path);
        browse(image, path);
        check_outcome(cairn_image_set(image, path, value, NULL, &error), &error);
        convert(cairn, image, file.size);
    }
    cairn_image_destroy(image);
}

static void work_on_several(cairn_context *cairn, input first, input rest) {
    cairn_image *images[3] = {0};
    const size_t choice = rest.size;
    for (size_t i = 0; i < 3; i++) {
        const input file = i == 0 || !rest.size ? first : take_until(&rest, FILE_SEPARATOR);
        images[i] = cairn_image_read_memory(cairn, file.bytes, file.size, NULL, &error);
    }
    if (images[0] && images[1]) {
        check_outcome(cairn_image_diff(images[0], images[1], &reporting, &error) != CAIRN_INCOMPARABLE,
                      &error);
        check_outcome(cairn_image_compatible(images[0], images[1], &reporting, &error), &error);
    }
    if (images[0] && images[1] && images[2]) {
        const cairn_document_options options = {.prefer = (cairn_preference)(choice % 3),
                                                .report = check_finding};
        cairn_image *merged = cairn_image_merge(images[0], images[1], images[2], &options, &error);
        if (check_outcome(merged, &error))
            convert(cairn, merged, choice / 3);
        cairn_image_destroy(merged);
    }
    for (size_t i = 0; i < 3; i++)
        cairn_image_destroy(images[i]);
}

void fuzz_document(input data) {
    cairn_context *cairn = cairn_context_create(&fuzz_options);
    char *path = take_line(&data);
    char *value = take_line(&data);
    const input first = take_until(&data, FILE_SEPARATOR);
    if (data.size)
        work_on_several(cairn, first, data);
    else
        work_on_one(cairn, first, path, value);
    free(path);
    free(value);
    cairn_context_destroy(cairn);
}
