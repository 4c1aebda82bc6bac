/* Compares Cairn with cereal, Boost and hand-written code. docs/performance.md has the method. */
#include <stdio.h>
#include <string.h>

#include "engine.h"

static const char usage[] = "usage: scripts/bench [--csv] [--only-cairn] [S] [M] [L] [cases]\n"
                            "  S, M, L       the sizes to run; all three by default\n"
                            "  cases         the harder cases\n"
                            "  --only-cairn  leave out the other engines, as for a profile\n";

typedef struct Size {
    const char *name;
    Recipe recipe;
    size_t rounds;
    /* These check the generator. */
    uint64_t tile_hash;
    int32_t last_hp;
    Point last_position;
} Size;

static const Size sizes[] = {
    {"S", {.side = 50, .objects = 45}, 101, 0x4e5d5a9b10d9f1adU, 10, {41, 35}},
    {"M", {.side = 256, .objects = 10000}, 31, 0x19d70ce9e48cdb65U, 10, {39, 228}},
    {"L", {.side = 1024, .objects = 1000000}, 5, 0x7ab99bff511d115fU, 94, {353, 597}},
};

/* Those that are compared take their turns close together, since a shared machine's speed drifts. */
enum {
    HAND_WRITTEN,
    CEREAL_BINARY,
    CAIRN_BINARY,
    BOOST_BINARY,
    BOOST_TEXT,
    CAIRN_TEXT,
    CEREAL_JSON,
    ENGINE_COUNT
};

static const Engine *const engines[ENGINE_COUNT] = {
    &hand_written, &cereal_binary, &cairn_binary, &boost_binary, &boost_text, &cairn_text, &cereal_json};
static const Engine *const cairn_engines[] = {&cairn_binary, &cairn_text};

static void print_ratios(const Result *results) {
    static const size_t pairs[][2] = {{CAIRN_BINARY, CEREAL_BINARY},
                                      {CAIRN_BINARY, BOOST_BINARY},
                                      {CAIRN_BINARY, HAND_WRITTEN},
                                      {CAIRN_TEXT, CEREAL_JSON},
                                      {CAIRN_TEXT, BOOST_TEXT}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        const Result ours = results[pairs[i][0]];
        const Result theirs = results[pairs[i][1]];
        printf("  %-12s against %-13s saves %5.2fx and loads %5.2fx as fast, in %3.0f%% of the bytes\n",
               engines[pairs[i][0]]->name, engines[pairs[i][1]]->name, theirs.save_ms / ours.save_ms,
               theirs.load_ms / ours.load_ms, 100 * (double)ours.bytes / (double)theirs.bytes);
    }
}

static void run_size(const Size *size, bool only_cairn, bool csv) {
    const Engine *const *chosen = only_cairn ? cairn_engines : engines;
    const size_t engine_count = only_cairn ? 2 : ENGINE_COUNT;
    Level *level = generate_level(size->recipe);
    const Creature *last = level->creatures[level->creature_count - 1];
    cairn_error error;
    require((hash_tiles(level) == size->tile_hash && last->hp == size->last_hp &&
             last->pos.x == size->last_position.x && last->pos.y == size->last_position.y) ||
                cairn_refuse(&error, "the generator made another level for %s", size->name),
            &error);
    Result results[ENGINE_COUNT];
    measure(chosen, engine_count, level, size->rounds, results);
    for (size_t e = 0; e < engine_count; e++)
        print_row(csv, chosen[e]->name, size->name, results[e]);
    if (!csv && !only_cairn)
        print_ratios(results);
    free_level(level);
}

int main(int argc, char **argv) {
    static const char *const words[] = {"S",      "M",        "L", "cases", "--csv", "--only-cairn",
                                        "--help", "--version"};
    enum {
        CASES = 3,
        CSV,
        ONLY_CAIRN,
        HELP,
        VERSION,
        WORD_COUNT
    };
    bool given[WORD_COUNT] = {false};
    for (int i = 1; i < argc; i++) {
        size_t word = 0;
        while (word < WORD_COUNT && strcmp(argv[i], words[word]) != 0)
            word++;
        if (word == WORD_COUNT)
            return (void)fputs(usage, stderr), 2;
        given[word] = true;
    }
    if (given[HELP] || given[VERSION])
        return printf("%s", given[HELP] ? usage : "cairn_bench " CAIRN_VERSION "\n") < 0;
    printf(given[CSV] ? "%s,%s,%s,%s,%s\n" : "%-30s %-5s %12s %12s %12s\n", "engine", "size", "save_ms",
           "load_ms", "bytes");
    const bool all_sizes = !given[0] && !given[1] && !given[2] && !given[CASES];
    for (size_t i = 0; i < CASES; i++)
        if (given[i] || all_sizes)
            run_size(&sizes[i], given[ONLY_CAIRN], given[CSV]);
    if (given[CASES])
        run_cases(given[CSV]);
    return 0;
}
