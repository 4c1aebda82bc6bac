/* Two peers in one process, each with a context of its own, that play a duel over a bad connection. */
#include "peer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2,
    GO_ON = -1
};

static const char help[] =
    "usage: rollback [OPTION]...\n"
    "Plays a duel between two peers whose inputs arrive late and out of order. Each guesses the\n"
    "other's input, rolls back when it was wrong, and checks every frame's digest.\n"
    "\n"
    "  --frames N        play this many frames; 600 by default\n"
    "  --seed N          for the game, the players and the connection\n"
    "  --desync [FRAME]  plant a bug in one peer, half way unless a frame is given\n"
    "  --help, --version\n"
    "\n"
    "Exits 0 if the peers agree, 1 for a desync or a failure, and 2 for wrong usage.\n";

typedef struct Arguments {
    uint64_t frames, seed, faulty_frame;
    bool has_desync;
} Arguments;

static int misuse(const char *option, const char *problem) {
    (void)fprintf(stderr, "rollback: %s %s (see rollback --help)\n", option, problem);
    return EXIT_USAGE;
}

static bool read_number(const char *text, uint64_t *number) {
    char *end = NULL;
    if (!text || *text < '0' || *text > '9')
        return false;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return !*end && !errno;
}

static int read_arguments(char **words, Arguments *arguments) {
    bool has_frame = false;
    for (; *words; words++) {
        const char *option = *words;
        if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0)
            return fputs(help, stdout) < 0;
        if (strcmp(option, "--version") == 0)
            return printf("rollback %s\n", cairn_version()) < 0;
        if (strcmp(option, "--desync") == 0) {
            arguments->has_desync = true;
            has_frame = read_number(words[1], &arguments->faulty_frame);
            words += has_frame;
        } else if (strcmp(option, "--frames") != 0 && strcmp(option, "--seed") != 0) {
            return misuse(option, "is not an option");
        } else if (!read_number(*++words,
                                strcmp(option, "--seed") == 0 ? &arguments->seed : &arguments->frames)) {
            return misuse(option, "takes a whole number from 0");
        }
    }
    if (arguments->has_desync && !has_frame)
        arguments->faulty_frame = arguments->frames - arguments->frames / 2;
    if (arguments->has_desync && (!arguments->faulty_frame || arguments->faulty_frame > arguments->frames))
        return misuse("--desync", "takes a frame from 1 to the number played");
    return GO_ON;
}

/* Players hold a key for a few frames, which is why guessing works. */
static Input next_input(uint64_t *random, Input held) {
    return roll(random, 5) ? held : (Input)roll(random, INPUT_COUNT);
}

static bool is_over(const Peer peers[PLAYERS], uint64_t frames) {
    return peers[0].has_desync || peers[1].has_desync ||
           (peers[0].agreed == frames && peers[1].agreed == frames);
}

static bool play(Peer peers[PLAYERS], const Arguments *arguments, cairn_error *error) {
    uint64_t random = ~arguments->seed;
    Input inputs[PLAYERS] = {STAY, STAY};
    while (!is_over(peers, arguments->frames)) {
        for (int i = 0; i < PLAYERS; i++) {
            inputs[i] = next_input(&random, inputs[i]);
            if (!catch_up(&peers[i], error) ||
                (peers[i].frame < arguments->frames && !advance(&peers[i], inputs[i], error)))
                return false;
        }
        for (int i = 0; i < PLAYERS; i++)
            peers[i].out->tick++;
    }
    return true;
}

static void print_difference(void *frame, const cairn_finding *finding) {
    printf("desync in frame %" PRIu64 ": %s: %s\n", *(const uint64_t *)frame, finding->path,
           finding->message);
}

/* Over a real network, one peer would send its image with cairn_image_write_memory. */
static bool explain_desync(const Peer peers[PLAYERS], cairn_error *error) {
    uint64_t frame = peers[peers[1].has_desync].agreed + 1;
    const cairn_document_options options = {
        .by_place = true, .first_only = true, .report = print_difference, .user = &frame};
    cairn_image *first = cairn_history_image(peers[0].history, frame, error);
    cairn_image *second = first ? cairn_history_image(peers[1].history, frame, error) : NULL;
    const bool compared = second && cairn_image_diff(first, second, &options, error) != CAIRN_INCOMPARABLE;
    cairn_image_destroy(first);
    cairn_image_destroy(second);
    return compared;
}

static void print_summary(const Peer peers[PLAYERS]) {
    for (int i = 0; i < PLAYERS; i++)
        printf("peer %d: %" PRIu64 " rollbacks, %" PRIu64 " frames played again, hits %" PRId32
               " and %" PRId32 "\n",
               i + 1, peers[i].rollbacks, peers[i].replayed, peers[i].duel.ships[0].hits,
               peers[i].duel.ships[1].hits);
    printf("the digests agree in all %" PRIu64 " frames\n", peers[0].agreed);
}

static int run(const Arguments *arguments) {
    Channel channels[PLAYERS] = {{.random = arguments->seed + 1}, {.random = arguments->seed + 2}};
    Peer peers[PLAYERS] = {
        {.player = 0, .out = &channels[0], .in = &channels[1]},
        {.player = 1, .out = &channels[1], .in = &channels[0], .faulty_frame = arguments->faulty_frame}};
    cairn_error error;
    bool done = open_peer(&peers[0], arguments->seed, &error) &&
                open_peer(&peers[1], arguments->seed, &error) && play(peers, arguments, &error);
    const bool has_desync = peers[0].has_desync || peers[1].has_desync;
    if (done && has_desync)
        done = explain_desync(peers, &error);
    else if (done)
        print_summary(peers);
    if (!done)
        (void)fprintf(stderr, "rollback: %s\n", error.message);
    close_peer(&peers[0]);
    close_peer(&peers[1]);
    return done && !has_desync ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **words) {
    Arguments arguments = {.frames = 600};
    const int status = count > 1 ? read_arguments(words + 1, &arguments) : GO_ON;
    return status == GO_ON ? run(&arguments) : status;
}
