/* A minute of the sectors workload in a history, against a capture and a load of the same frames. */
#include <stdio.h>
#include <stdlib.h>

#include "sectors/sectors.h"

enum {
    FRAMES = 2100,
    RESTORES = 700,
    RESTORE_STEP = 1019, /* so far that no two restores in a row share a key frame */
    REPEATS = 5
};

typedef struct Session {
    cairn_context *context;
    cairn_history *history;
    cairn_image *image;
    Stage *stage;
    cairn_error error;
    uint64_t digests[FRAMES];
} Session;

typedef struct Timings {
    double captures[FRAMES], pushes[FRAMES], digests[FRAMES];
    double loads[RESTORES], restores[RESTORES];
} Timings;

static void open_session(Session *session) {
    session->context = cairn_context_create(NULL);
    session->stage = load_stage(USUAL_THINKERS);
    require(cairn_set_baseline(session->context, STAGE_ROOT(session->stage), &session->error),
            &session->error);
    populate_stage(session->stage, USUAL_THINKERS);
    session->history =
        cairn_history_create(session->context, STAGE_ROOT(session->stage), NULL, &session->error);
    require(session->history != NULL, &session->error);
    session->image = cairn_image_create(session->context, &session->error);
    require(session->image != NULL, &session->error);
}

static void close_session(Session *session) {
    cairn_history_destroy(session->history);
    cairn_image_destroy(session->image);
    release_stage(session->stage);
    cairn_context_destroy(session->context);
}

/* The three take turns at going first, since that one finds the frame's changes outside the cache. */
static void record_frame(Session *session, size_t frame, Timings *timings) {
    double *const times[] = {&timings->captures[frame], &timings->pushes[frame], &timings->digests[frame]};
    const cairn_root root = STAGE_ROOT(session->stage);
    cairn_error *error = &session->error;
    for (size_t turn = frame; turn < frame + 3; turn++) {
        const double start = cpu_ms();
        if (turn % 3 == 0)
            require(cairn_capture(session->context, session->image, root, NULL, error), error);
        else if (turn % 3 == 1)
            require(cairn_history_push(session->history, frame, error), error);
        else
            require(cairn_digest(session->context, root, &session->digests[frame], error), error);
        *times[turn % 3] = cpu_ms() - start;
    }
}

static void check_frame(Session *session, size_t frame) {
    uint64_t digest;
    require(cairn_digest(session->context, STAGE_ROOT(session->stage), &digest, &session->error),
            &session->error);
    require(digest == session->digests[frame] || cairn_refuse(&session->error, "a frame came back changed"),
            &session->error);
}

static void free_old_thinkers(void *stage) {
    free_thinkers(stage);
}

static void time_restore(Session *session, size_t frame, double *restore_ms, double *load_ms) {
    const cairn_load_options options = {.dispose = free_old_thinkers, .user = session->stage};
    const cairn_root root = STAGE_ROOT(session->stage);
    cairn_error *error = &session->error;
    cairn_buffer file;
    double start = cpu_ms();
    require(cairn_history_restore(session->history, frame, &options, error), error);
    *restore_ms = cpu_ms() - start;
    check_frame(session, frame);
    require(cairn_save_memory(session->context, &file, root,
                              &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}, error),
            error);
    start = cpu_ms();
    require(cairn_load_memory(session->context, file.data, file.size, root, &options, error), error);
    *load_ms = cpu_ms() - start;
    cairn_buffer_free(&file);
}

/* Each frame's time is the median of a few, so that the slowest is the frame's doing and not the machine's.
 */
static void time_restores(Session *session, Timings *timings) {
    static double restores[RESTORES][REPEATS], loads[RESTORES][REPEATS];
    for (size_t repeat = 0; repeat < REPEATS; repeat++)
        for (size_t i = 0; i < RESTORES; i++)
            time_restore(session, i * RESTORE_STEP % FRAMES, &restores[i][repeat], &loads[i][repeat]);
    for (size_t i = 0; i < RESTORES; i++) {
        timings->restores[i] = median(restores[i], REPEATS);
        timings->loads[i] = median(loads[i], REPEATS);
    }
}

static double mean(const double *samples, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += samples[i];
    return sum / (double)count;
}

static double largest(const double *samples, size_t count) {
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = samples[i] > most ? samples[i] : most;
    return most;
}

static void print_time(const char *name, double ms, double unit_ms, const char *unit) {
    printf(prints_csv ? "history,%s,%.4f,%.2f,%s\n" : "| %s | %.3f ms | %.2f %s |\n", name, ms, ms / unit_ms,
           unit);
}

static void print_history(const Timings *timings, size_t bytes, size_t whole_bytes) {
    const double capture = mean(timings->captures, FRAMES);
    const double load = mean(timings->loads, RESTORES);
    if (!prints_csv)
        printf("\n### history: %d frames of sectors\n\n| | Cost | As a multiple |\n|---|--:|--:|\n", FRAMES);
    printf(prints_csv ? "history,stored,%.2f,%.3f,whole frames\n"
                      : "| stored | %.2f MB | %.3f of whole frames |\n",
           (double)bytes / 1e6, (double)bytes / (double)whole_bytes);
    print_time("capture", capture, capture, "captures");
    print_time("push", mean(timings->pushes, FRAMES), capture, "captures");
    print_time("digest", mean(timings->digests, FRAMES), capture, "captures");
    print_time("load", load, load, "loads");
    print_time("restore", mean(timings->restores, RESTORES), load, "loads");
    print_time("slowest restore", largest(timings->restores, RESTORES), load, "loads");
}

static size_t size_of_image(Session *session) {
    cairn_buffer file;
    require(cairn_image_write_memory(session->image, &file,
                                     &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}, &session->error),
            &session->error);
    const size_t size = file.size;
    cairn_buffer_free(&file);
    return size;
}

static void run_history(void) {
    static Session session;
    static Timings timings;
    size_t whole_bytes = 0;
    open_session(&session);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        step_stage(session.stage, session.context);
        record_frame(&session, frame, &timings);
        whole_bytes += size_of_image(&session);
    }
    time_restores(&session, &timings);
    print_history(&timings, cairn_history_bytes(session.history), whole_bytes);
    close_session(&session);
}

BENCH_REPORT(history, "pushes, digests and restores of a minute of sectors", run_history)
