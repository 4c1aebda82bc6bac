/* Frames are read as files are, so the game is never disturbed. The path is followed anew in each. */
#include "document/console/last_change.h"

#include <cairn/document.h>
#include <inttypes.h>

#include "base/error.h"
#include "history/history.h"

typedef struct change_search {
    crn_inspector *inspector;
    cairn_history *history;
    const char *path;
    crn_buffer now;    /* the value in the running game, as a frame would give it */
    crn_buffer before; /* in the frame that was read last */
} change_search;

/* Where a frame has no value, as when an archetype supplies it, the reason stands for one. */
static bool read_from_image(const change_search *search, const cairn_image *image, crn_buffer *text) {
    const cairn_document_options options = {.package = search->history->options.package};
    cairn_buffer value;
    cairn_error problem;
    crn_buffer_clear(text);
    if (cairn_image_get(image, search->path, &value, &options, &problem))
        crn_put(text, value.data, value.size);
    else if (problem.code != CAIRN_ERROR_MEMORY)
        crn_put_format(text, "(%s)", problem.reason);
    cairn_buffer_free(&value);
    return (problem.code != CAIRN_ERROR_MEMORY && !text->failed) || crn_fail_memory(search->inspector->error);
}

/* From the running game for NULL. */
static bool read_from_moment(const change_search *search, const crn_moment *moment, crn_buffer *text) {
    cairn_history *history = search->history;
    cairn_error *error = search->inspector->error;
    cairn_image image;
    crn_image_init(&image, &history->host);
    bool done = moment ? crn_put_moment(history, moment, &image, error)
                       : cairn_capture(history->context, &image, history->roots,
                                       &(cairn_save_options){.package = history->options.package}, error);
    done = done && read_from_image(search, &image, text);
    crn_image_clear(&image);
    return done;
}

/* Gives the index of the first of the frames up to `end` that all have the present value. */
static bool find_first_alike(change_search *search, size_t end, size_t *first) {
    if (!read_from_moment(search, NULL, &search->now))
        return false;
    for (*first = end; *first > 0; --*first) {
        if (!read_from_moment(search, crn_moment_at(search->history, *first - 1), &search->before))
            return false;
        if (!crn_span_equal(crn_buffer_span(&search->before), crn_buffer_span(&search->now)))
            break;
    }
    return true;
}

static bool tell_change(change_search *search, const crn_cursor *cursor) {
    crn_buffer *out = &search->inspector->out;
    const cairn_history *history = search->history;
    const size_t end = crn_moments_before(history, history->current) + 1;
    size_t first;
    if (!find_first_alike(search, end, &first))
        return false;
    if (first == 0)
        crn_put_format(
            out, "unchanged since frame %" PRIu64 ", the oldest held: ", crn_moment_at(history, 0)->frame);
    else if (first == end)
        crn_put_format(out, "changed after frame %" PRIu64 ": ", history->current);
    else
        crn_put_format(out, "changed in frame %" PRIu64 ": ", crn_moment_at(history, first)->frame);
    if (first > 0)
        crn_put_format(out, "%s -> ", crn_buffer_text(&search->before));
    const bool shown = crn_show_cursor(search->inspector, out, cursor);
    crn_put_byte(out, '\n');
    return shown && (!search->before.failed || crn_fail_memory(search->inspector->error));
}

bool crn_tell_last_change(crn_console *console, crn_span path) {
    crn_inspector *inspector = &console->inspector;
    const crn_buffer empty = {.allocator = inspector->out.allocator};
    change_search search = {inspector, crn_find_history(inspector->context, &inspector->roots),
                            crn_arena_text(&inspector->arena, path), empty, empty};
    crn_cursor cursor;
    if (!search.path)
        return crn_fail_memory(inspector->error);
    if (!search.history || !crn_moment_count(search.history))
        return crn_fail(inspector->error, CAIRN_ERROR_NOT_FOUND, "no history holds a frame of these roots");
    const bool told = crn_cursor_at(inspector, path, &cursor) && tell_change(&search, &cursor);
    crn_buffer_free(&search.now);
    crn_buffer_free(&search.before);
    return told;
}
