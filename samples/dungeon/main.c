/* The command line. */
#include "save.h"
#include "screen.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    EXIT_USAGE = 2,
    GO_ON = -1
};

static const char help[] =
    "usage: dungeon [OPTION]...\n"
    "Plays the goblin caves in a terminal. With --bot, --console, --save or --digest it needs no\n"
    "terminal, and takes these steps in this order:\n"
    "\n"
    "  --seed N         start a new game from this number\n"
    "  --mod NAME       turn on mods/NAME.cairn of the data folder, such as swamp; may be repeated\n"
    "  --config FILE    read the storage settings from FILE, not from storage.json in the data folder\n"
    "  --saves DIR      keep slots in DIR, whatever the settings say\n"
    "  --load SLOT      load DIR/SLOT.cairn\n"
    "  --bot TURNS      let the bot play; for autosave, a turn is one second\n"
    "  --rewind TURNS   undo that many of them\n"
    "  --console CMD    run a debug command, such as 'get player.hp' or 'help'; may be repeated\n"
    "  --save SLOT      save to DIR/SLOT.cairn\n"
    "  --format FORMAT  write saves as text, binary or json\n"
    "  --digest         print a fingerprint of the whole game\n"
    "\n"
    "  --data DIR       read the data files from DIR, not from " DUNGEON_DATA "\n"
    "  --help, --version\n"
    "\n"
    "Exits 0 for success, 1 for bad input or a failed save or load, and 2 for wrong usage.\n";

typedef struct Arguments {
    SaveSettings settings;
    cairn_format format;
    uint64_t seed, turns, rewind;
    const char *load, *save;
    const char **commands;
    bool has_seed, has_steps, digest;
} Arguments;

static int misuse(const char *option, const char *problem) {
    (void)fprintf(stderr, "dungeon: %s %s (see dungeon --help)\n", option, problem);
    return EXIT_USAGE;
}

static int read_number(const char *option, const char *text, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return *text < '0' || *text > '9' || *end || errno ? misuse(option, "takes a whole number from 0")
                                                       : GO_ON;
}

static int read_format(const char *text, Arguments *arguments) {
    static const char *const names[] = {
        [CAIRN_FORMAT_TEXT] = "text", [CAIRN_FORMAT_BINARY] = "binary", [CAIRN_FORMAT_JSON] = "json"};
    arguments->settings.format = &arguments->format;
    for (arguments->format = 0; arguments->format <= CAIRN_FORMAT_JSON; arguments->format++)
        if (strcmp(text, names[arguments->format]) == 0)
            return GO_ON;
    return misuse("--format", "takes text, binary or json");
}

static int read_option(const char *option, const char *value, Arguments *arguments) {
    const char *seed = NULL, *turns = NULL, *rewind = NULL, *format = NULL, *command = NULL, *mod = NULL;
    const struct {
        const char *name;
        const char **value;
    } options[] = {{"--seed", &seed},
                   {"--mod", &mod},
                   {"--config", &arguments->settings.config},
                   {"--saves", &arguments->settings.saves},
                   {"--data", &arguments->settings.data},
                   {"--load", &arguments->load},
                   {"--bot", &turns},
                   {"--rewind", &rewind},
                   {"--console", &command},
                   {"--save", &arguments->save},
                   {"--format", &format}};
    size_t i = 0;
    while (strcmp(option, options[i].name) != 0)
        if (++i == sizeof options / sizeof *options)
            return misuse(option, "is not an option");
    if (!value)
        return misuse(option, "needs a value");
    *options[i].value = value;
    arguments->has_seed |= seed != NULL;
    arguments->has_steps |= turns || rewind || command || arguments->save;
    if (command)
        arrput(arguments->commands, command);
    if (mod)
        arrput(arguments->settings.mods, mod);
    if (seed || turns)
        return read_number(option, value, seed ? &arguments->seed : &arguments->turns);
    if (rewind)
        return read_number(option, value, &arguments->rewind);
    return format ? read_format(format, arguments) : GO_ON;
}

static int read_arguments(char **words, Arguments *arguments) {
    for (; *words; words++) {
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
            return fputs(help, stdout) < 0;
        if (strcmp(*words, "--version") == 0)
            return printf("dungeon %s\n", cairn_version()) < 0;
        if (strcmp(*words, "--digest") == 0) {
            arguments->digest = arguments->has_steps = true;
            continue;
        }
        const int status = read_option(words[0], words[1], arguments);
        if (status != GO_ON)
            return status;
        words++;
    }
    return GO_ON;
}

static void print_problem(Game *game, bool is_problem, const char *text) {
    (void)game;
    if (is_problem)
        (void)fprintf(stderr, "dungeon: %s\n", text);
}

static bool run_bot(Game *game, uint64_t turns, cairn_error *error) {
    for (uint64_t turn = 0; turn < turns; turn++) {
        act_as_bot(game);
        if (!end_turn(game, error))
            return false;
        cairn_storage_update(game->storage, 1.0);
        /* The bot's seconds take no time, so it waits for each autosave. */
        if (!finish_requests(game))
            return false;
    }
    return true;
}

static bool run_steps(Game *game, const Arguments *arguments, cairn_error *error) {
    if (!run_bot(game, arguments->turns, error))
        return false;
    if (arguments->rewind && !undo_turns(game, arguments->rewind, error))
        return false;
    for (ptrdiff_t i = 0; i < arrlen(arguments->commands); i++) {
        cairn_buffer answer = {0};
        if (!run_command(game, arguments->commands[i], &answer, error))
            return false;
        if (answer.size)
            (void)fwrite(answer.data, 1, answer.size, stdout);
        cairn_buffer_free(&answer);
    }
    if (arguments->save)
        request_save(game, arguments->save);
    uint64_t digest = 0;
    if (!finish_requests(game) || (arguments->digest && !digest_game(game, &digest, error)))
        return false;
    if (arguments->digest)
        printf("digest=%016" PRIx64 "\n", digest);
    return (fflush(stdout) == 0 && !ferror(stdout)) || cairn_refuse(error, "cannot write the output");
}

static bool start(Game *game, const Arguments *arguments, bool on_screen, cairn_error *error) {
    if (arguments->load) {
        request_load(game, arguments->load);
        return finish_requests(game);
    }
    game->world.random = on_screen && !arguments->has_seed ? (uint64_t)time(NULL) : arguments->seed;
    return begin_life(game, error) && start_history(game, error);
}

static int run(const Arguments *arguments, bool on_screen) {
    Game game = {.notify = print_problem};
    cairn_error error = {0};
    const bool done = open_game(&game, &arguments->settings, &error) &&
                      start(&game, arguments, on_screen, &error) &&
                      (on_screen ? play_on_screen(&game, &error) : run_steps(&game, arguments, &error)) &&
                      cairn_storage_shutdown(game.storage, NULL);
    if (!done && !game.failed)
        print_problem(&game, true, error.message);
    close_game(&game);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **words) {
    Arguments arguments = {.settings.data = DUNGEON_DATA};
    int status = count > 1 ? read_arguments(words + 1, &arguments) : GO_ON;
    if (status == GO_ON && count <= 1 && !has_terminal())
        status = misuse("playing", "needs a terminal; without one, try --bot 100 --digest");
    if (status == GO_ON)
        status = run(&arguments, !arguments.has_steps && has_terminal());
    arrfree(arguments.commands);
    arrfree(arguments.settings.mods);
    return status;
}
