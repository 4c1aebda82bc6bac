/* Compares Cairn with hand-written code, cereal and Boost. docs/performance.md has the method. */
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

enum {
    MOST = 32, /* workloads, reports, peers, or engines of one workload */
    TENFOLD_ROUNDS = 3
};

typedef struct Peer {
    const char *workload;
    const Engine *engine;
} Peer;

/* A workload, and what the summary needs of its run. */
typedef struct Entry {
    const Workload *workload;
    bool chosen;
    Result by_hand, by_cairn;
    Result tenfold_by_hand, tenfold_by_cairn;
} Entry;

typedef enum Field {
    EVERY_ENGINE,
    ONLY_CAIRN,
    WITHOUT_JSON,
    ONLY_BINARY,
    BINARY_AND_HAND
} Field;

static Entry entries[MOST];
static Peer peers[MOST];
static const Report *reports[MOST];
static size_t entry_count, peer_count, report_count;

static size_t next_place(size_t *count) {
    if (*count == MOST)
        abort();
    return (*count)++;
}

void add_workload(const Workload *workload) {
    entries[next_place(&entry_count)].workload = workload;
}

void add_peer(const char *workload, const Engine *engine) {
    peers[next_place(&peer_count)] = (Peer){workload, engine};
}

void add_report(const Report *report) {
    reports[next_place(&report_count)] = report;
}

static bool is(const char *text, const char *word) {
    return text && strcmp(text, word) == 0;
}

static bool is_in_field(const Engine *engine, Field field) {
    if (field == ONLY_CAIRN)
        return strncmp(engine->name, "Cairn", strlen("Cairn")) == 0;
    if (field == WITHOUT_JSON || field == ONLY_BINARY)
        return !strstr(engine->name, "JSON") && (field == WITHOUT_JSON || !strstr(engine->name, "text"));
    return field == EVERY_ENGINE || is(engine->name, HAND_WRITTEN) || is(engine->name, CAIRN_BINARY);
}

/* Those that are compared take their turns close together, since a shared machine's speed drifts. */
static size_t place_of(const Engine *engine) {
    static const char *const order[] = {HAND_WRITTEN,   CAIRN_BINARY, "cereal tuned", "cereal binary",
                                        "Boost binary", "Cairn text", "Boost text",   "Cairn JSON"};
    size_t place = 0;
    while (place < sizeof order / sizeof *order && !is(engine->name, order[place]))
        place++;
    return place;
}

static void enter(const Engine *engine, Field field, const Engine **engines, size_t *count) {
    if (!is_in_field(engine, field))
        return;
    size_t at = next_place(count);
    for (; at && place_of(engines[at - 1]) > place_of(engine); at--)
        engines[at] = engines[at - 1];
    engines[at] = engine;
}

static size_t list_engines(const Workload *workload, Field field, const Engine **engines) {
    size_t count = 0;
    if (workload->save)
        enter(&hand_written, field, engines, &count);
    if (workload->type) {
        enter(&cairn_binary, field, engines, &count);
        enter(&cairn_text, field, engines, &count);
        enter(&cairn_json, field, engines, &count);
    }
    for (const Peer *peer = peers; peer != peers + peer_count; peer++)
        if (is(workload->name, peer->workload) || is(workload->peers_of, peer->workload))
            enter(peer->engine, field, engines, &count);
    return count;
}

static void run_workload(const Workload *workload, Field field, Result *by_hand, Result *by_cairn) {
    const Engine *engines[MOST];
    Result results[MOST];
    const size_t count = list_engines(workload, field, engines);
    void *game = workload->generate(workload->size);
    measure(workload, game, engines, count, results);
    workload->release(game);
    print_heading(workload->name, workload->about);
    for (size_t e = 0; e < count; e++) {
        print_row(engines[e]->name, results[e]);
        if (is(engines[e]->name, HAND_WRITTEN))
            *by_hand = results[e];
        if (is(engines[e]->name, CAIRN_BINARY))
            *by_cairn = results[e];
    }
}

static void run_tenfold(Entry *entry) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s x 10", entry->workload->name);
    Workload larger = *entry->workload;
    larger.peers_of = larger.peers_of ? larger.peers_of : larger.name;
    larger.name = name;
    larger.about = "ten times the size";
    larger.size *= 10;
    larger.rounds = larger.rounds / 3 > TENFOLD_ROUNDS ? larger.rounds / 3 : TENFOLD_ROUNDS;
    run_workload(&larger, BINARY_AND_HAND, &entry->tenfold_by_hand, &entry->tenfold_by_cairn);
}

static void print_multiples(void) {
    print_multiples_heading("Cairn binary, as multiples of the hand-written code");
    for (const Entry *entry = entries; entry != entries + entry_count; entry++)
        if (entry->by_hand.bytes)
            print_multiples_row(entry->workload->name, divide(entry->by_cairn, entry->by_hand));
}

static void print_growth(void) {
    print_multiples_heading("Growth at ten times the size, as multiples of the hand-written code's growth");
    for (const Entry *entry = entries; entry != entries + entry_count; entry++) {
        if (!entry->by_hand.bytes)
            continue;
        const Multiples before = divide(entry->by_cairn, entry->by_hand);
        const Multiples after = divide(entry->tenfold_by_cairn, entry->tenfold_by_hand);
        print_multiples_row(entry->workload->name,
                            (Multiples){after.save / before.save, after.load / before.load,
                                        after.free / before.free, after.bytes / before.bytes});
    }
}

static void print_usage(FILE *out) {
    (void)fputs("usage: scripts/bench [OPTION...] [NAME...]\n\n"
                "Workloads; all of them run if nothing is named:\n",
                out);
    for (size_t i = 0; i < entry_count; i++)
        (void)fprintf(out, "  %-14s%s\n", entries[i].workload->name, entries[i].workload->about);
    (void)fputs("\nOther reports:\n", out);
    for (size_t i = 0; i < report_count; i++)
        (void)fprintf(out, "  %-14s%s\n", reports[i]->name, reports[i]->about);
    (void)fputs("\nOptions:\n"
                "  --tenfold     also run each workload at ten times its size, and compare the growth\n"
                "  --quick       only Cairn's binary and the hand-written code\n"
                "  --binary      only the binary encodings\n"
                "  --no-json     all but JSON, which takes most of a full run\n"
                "  --only-cairn  only Cairn, as for a profile\n"
                "  --csv         print CSV, and not Markdown\n",
                out);
}

typedef struct Command {
    Field field;
    bool tenfold;
    bool names_any;
    bool reports[MOST];
} Command;

static bool choose(Command *command, const char *name) {
    command->names_any = true;
    for (size_t i = 0; i < entry_count; i++) {
        if (is(name, entries[i].workload->name)) {
            entries[i].chosen = true;
            return true;
        }
    }
    for (size_t i = 0; i < report_count; i++) {
        if (is(name, reports[i]->name)) {
            command->reports[i] = true;
            return true;
        }
    }
    return false;
}

static bool read_argument(Command *command, const char *argument) {
    if (is(argument, "--tenfold"))
        command->tenfold = true;
    else if (is(argument, "--quick"))
        command->field = BINARY_AND_HAND;
    else if (is(argument, "--binary"))
        command->field = ONLY_BINARY;
    else if (is(argument, "--no-json"))
        command->field = WITHOUT_JSON;
    else if (is(argument, "--only-cairn"))
        command->field = ONLY_CAIRN;
    else if (is(argument, "--csv"))
        prints_csv = true;
    else
        return choose(command, argument);
    return true;
}

static void run(const Command *command) {
    bool compared = false;
    for (Entry *entry = entries; entry != entries + entry_count; entry++) {
        if (command->names_any && !entry->chosen)
            continue;
        run_workload(entry->workload, command->field, &entry->by_hand, &entry->by_cairn);
        if (command->tenfold)
            run_tenfold(entry);
        compared = compared || entry->by_hand.bytes;
    }
    if (compared && !prints_csv)
        print_multiples();
    if (compared && !prints_csv && command->tenfold)
        print_growth();
    for (size_t i = 0; i < report_count; i++)
        if (command->reports[i])
            reports[i]->run();
}

int main(int argc, char **argv) {
    Command command = {0};
    for (int i = 1; i < argc; i++) {
        if (is(argv[i], "--help")) {
            print_usage(stdout);
            return 0;
        }
        if (is(argv[i], "--version"))
            return puts("cairn_bench " CAIRN_VERSION) < 0;
        if (!read_argument(&command, argv[i])) {
            print_usage(stderr);
            return 2;
        }
    }
    run(&command);
    return 0;
}
