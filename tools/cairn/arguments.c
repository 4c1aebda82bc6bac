#include "arguments.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "terminal.h"

typedef struct flag_info {
    const char *name;
    const char *value;   /* its name in the help; with bars, the only words that it may be */
    const char *implied; /* the value that it has without `=`; NULL if it takes the next word */
    int largest;         /* if it is a number */
    const char *help;
} flag_info;

/* The words of --to, --chunks, --prefer and --git are in the order of their enums. */
static const flag_info flags[FLAG_COUNT] = {
    [FLAG_OUTPUT] = {"--output", "OUT", NULL, 0, "where to write; also -o"},
    [FLAG_TO] = {"--to", "text|binary|json", NULL, 0, "the encoding to write"},
    [FLAG_CHUNKS] = {"--chunks", "raw|rows", NULL, 0, "how text spells tile chunks"},
    [FLAG_COMPRESS] = {"--compress", "LEVEL", "3", 22, "compress with zstd, at level 3 unless one is given"},
    [FLAG_ENCRYPT] = {"--encrypt", NULL, "", 0, "encrypt the output with the key of --key-file"},
    [FLAG_PLAIN] = {"--plain", NULL, "", 0, "write JSON with values only, for other programs"},
    [FLAG_PREFER] = {"--prefer", "ours|theirs", NULL, 0, "settle conflicts for one side"},
    [FLAG_SCALE] = {"--scale", "N", NULL, 64, "pixels along the side of a cell; 1 by default"},
    [FLAG_STRICT] = {"--strict", NULL, "", 0, "fail on text that was edited after it was saved"},
    [FLAG_BY_PLACE] = {"--by-place", NULL, "", 0, "pair objects by their places in the graph, not by serial"},
    [FLAG_FIRST] = {"--first", NULL, "", 0, "stop at the first difference"},
    [FLAG_PACKAGE] = {"--package", "NAME", NULL, 0, "work in this package"},
    [FLAG_KEY_FILE] = {"--key-file", "FILE", NULL, 0, "the key: 32 bytes, or 64 hexadecimal digits"},
    [FLAG_TYPES] = {"--types", "SAVE", NULL, 0, "a save of the game, for a file that declares no types"},
    [FLAG_GIT] = {"--git", "file|base", "file", 0, "act as git's driver; see git-setup"},
    [FLAG_PATTERN] = {"--pattern", "GLOB", NULL, 0, "the files that are saves; *.cairn by default"},
};

static void print_flag(FILE *stream, const flag_info *info, int width) {
    char text[64];
    (void)snprintf(text, sizeof text,
                   !info->value    ? "%s"
                   : info->implied ? "%s[=%s]"
                                   : "%s %s",
                   info == &flags[FLAG_OUTPUT] && !width ? "-o" : info->name, info->value);
    (void)fprintf(stream, "%-*s", width, text);
}

static void print_usage(FILE *stream, const command *about) {
    (void)fprintf(stream, "cairn %s%s%s", about->name, about->operands[0] ? " " : "", about->operands);
    for (int i = 0; i < FLAG_COUNT; i++) {
        if (about->required & WITH(i)) {
            (void)fputc(' ', stream);
            print_flag(stream, &flags[i], 0);
        }
    }
    (void)fputc('\n', stream);
}

static void print_help(const command *about) {
    if (about) {
        printf("Usage: ");
        print_usage(stdout, about);
        printf("\n%s\n%s\n\nOptions:\n", about->summary, about->details);
        for (int i = 0; i < FLAG_COUNT; i++) {
            if (about->flags & WITH(i)) {
                printf("  ");
                print_flag(stdout, &flags[i], 24);
                printf("%s\n", flags[i].help);
            }
        }
        return;
    }
    printf("Usage: cairn COMMAND [ARGUMENTS] [OPTIONS]\n\nReads, edits, compares and repairs Cairn saves, "
           "without the game.\n\n");
    for (about = commands; about->name; about++) {
        printf("  ");
        print_usage(stdout, about);
        printf("      %s\n", about->summary);
    }
    printf("\nA file may be - for standard input or output. A path is like player.items[2].name.\n"
           "The exit status is 0 for success, 1 for bad input, a difference or a conflict, and 2\n"
           "for wrong usage. See also: cairn COMMAND --help, cairn --version\n");
}

status usage_error(const command *about, const char *problem, const char *subject) {
    complain("%s%s", problem, subject);
    if (about) {
        (void)fputs("Usage: ", stderr);
        print_usage(stderr, about);
    }
    (void)fprintf(stderr, "Try \"cairn %s%s--help\".\n", about ? about->name : "", about ? " " : "");
    return STATUS_USAGE;
}

enum {
    LONGEST_COMPARED = 32
};

/* Insertions, deletions, changes and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    size_t costs[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    if (a_size > LONGEST_COMPARED || b_size > LONGEST_COMPARED)
        return SIZE_MAX;
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            size_t cost = i + j;
            if (i && j) {
                cost = costs[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]);
                cost = costs[i - 1][j] + 1 < cost ? costs[i - 1][j] + 1 : cost;
                cost = costs[i][j - 1] + 1 < cost ? costs[i][j - 1] + 1 : cost;
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] &&
                costs[i - 2][j - 2] + 1 < cost)
                cost = costs[i - 2][j - 2] + 1;
            costs[i][j] = cost;
        }
    }
    return costs[a_size][b_size];
}

typedef struct nearest {
    const char *wanted;
    size_t wanted_size;
    const char *best;
    size_t best_size;
    size_t distance;
} nearest;

/* Returns whether the candidate is the very word. */
static bool offer(nearest *search, const char *candidate, size_t size) {
    const bool starts_it =
        search->wanted_size <= size && strncmp(search->wanted, candidate, search->wanted_size) == 0;
    const size_t distance = starts_it && search->wanted_size > 2
                                ? 1
                                : edit_distance(search->wanted, search->wanted_size, candidate, size);
    if (distance <= 1 + size / 4 && (!search->best || distance < search->distance))
        *search = (nearest){search->wanted, search->wanted_size, candidate, size, distance};
    return starts_it && search->wanted_size == size;
}

static status unknown_word(const command *about, const char *problem, const nearest *search) {
    char text[256];
    const int used = snprintf(text, sizeof text, " \"%.*s\"",
                              search->wanted_size < 100 ? (int)search->wanted_size : 100, search->wanted);
    if (search->best)
        (void)snprintf(text + used, sizeof text - (size_t)used, " (did you mean \"%.*s\"?)",
                       (int)search->best_size, search->best);
    return usage_error(about, problem, text);
}

static status take_value(arguments *parsed, flag which, const char *value) {
    const flag_info *info = &flags[which];
    char problem[96];
    parsed->values[which] = value;
    if (info->largest) {
        char *end;
        const long number = strtol(value, &end, 10);
        (void)snprintf(problem, sizeof problem, "%s takes a number from 1 to %d, not ", info->name,
                       info->largest);
        if (*end || number < 1 || number > info->largest)
            return usage_error(parsed->command, problem, value);
        parsed->numbers[which] = (int)number;
    }
    if (!info->value || !strchr(info->value, '|'))
        return STATUS_OK;
    nearest search = {.wanted = value, .wanted_size = strlen(value)};
    parsed->numbers[which] = 0;
    for (const char *word = info->value; word; parsed->numbers[which]++) {
        if (offer(&search, word, strcspn(word, "|")) || (search.best && !search.distance))
            return STATUS_OK;
        word = strchr(word, '|') ? strchr(word, '|') + 1 : NULL;
    }
    (void)snprintf(problem, sizeof problem, "%s takes %s, not", info->name, info->value);
    return unknown_word(parsed->command, problem, &search);
}

/* `next` is the word after the flag, and `*used` says whether it was taken as its value. */
static status take_flag(arguments *parsed, const char *word, const char *next, bool *used) {
    word = strcmp(word, "-o") == 0 ? flags[FLAG_OUTPUT].name : word;
    const char *equals = strchr(word, '=');
    nearest search = {.wanted = word, .wanted_size = strcspn(word, "=")};
    for (int i = 0; i < FLAG_COUNT; i++) {
        if (!(parsed->command->flags & WITH(i)) || !offer(&search, flags[i].name, strlen(flags[i].name)))
            continue;
        *used = !equals && !flags[i].implied;
        if (equals && !flags[i].value)
            return usage_error(parsed->command, flags[i].name, " takes no value");
        if (*used && !next)
            return usage_error(parsed->command, flags[i].name, " needs a value");
        return take_value(parsed, (flag)i, equals ? equals + 1 : *used ? next : flags[i].implied);
    }
    offer(&search, "--help", strlen("--help"));
    return unknown_word(parsed->command, "unknown option", &search);
}

/* A negative number is a value, and a lone dash is a file. */
static bool is_flag(const char *word) {
    return word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]) && word[1] != '.' &&
           strncmp(word, "-inf", 4) != 0 && strncmp(word, "-nan", 4) != 0;
}

static status take_words(arguments *parsed, char **words) {
    const command *about = parsed->command;
    size_t wanted = about->operands[0] != '\0';
    size_t count = 0;
    for (const char *at = about->operands; *at; at++)
        wanted += *at == ' ';
    for (bool flags_ended = false; *words; words++) {
        bool used = false;
        if (!flags_ended && strcmp(*words, "--") == 0)
            flags_ended = true;
        else if (!flags_ended && is_flag(*words) && take_flag(parsed, words[0], words[1], &used) != STATUS_OK)
            return STATUS_USAGE;
        else if ((flags_ended || !is_flag(*words)) && count == wanted)
            return usage_error(about, "one argument too many: ", *words);
        else if (flags_ended || !is_flag(*words))
            parsed->operands[count++] = *words;
        words += used;
    }
    if (count < wanted)
        return usage_error(about, "too few arguments; it takes ", about->operands);
    for (int i = 0; i < FLAG_COUNT; i++)
        if (about->required & WITH(i) && !parsed->values[i])
            return usage_error(about, flags[i].name, " is required");
    return STATUS_OK;
}

static bool has_word(char **words, const char *word, const char *other) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, word) == 0 || strcmp(*words, other) == 0)
            return true;
    return false;
}

status parse_arguments(arguments *parsed, int count, char **words) {
    *parsed = (arguments){.program = words[0]};
    if (count < 2)
        return usage_error(NULL, "no command", "");
    const bool asks_for_help = strcmp(words[1], "help") == 0;
    const char *name = asks_for_help && count > 2 ? words[2] : words[1];
    nearest search = {.wanted = name, .wanted_size = strlen(name)};
    const command *about = commands;
    while (about->name && !offer(&search, about->name, strlen(about->name)))
        about++;
    if (has_word(words + 1, "--version", "-V")) {
        printf("cairn %s\n", cairn_version());
    } else if ((asks_for_help || has_word(words + 1, "--help", "-h")) &&
               (about->name || is_flag(name) || count == 2)) {
        print_help(about->name ? about : NULL);
    } else if (!about->name) {
        offer(&search, "--help", strlen("--help"));
        offer(&search, "--version", strlen("--version"));
        return unknown_word(NULL, "unknown command", &search);
    } else {
        parsed->command = about;
        return take_words(parsed, words + 2);
    }
    return STATUS_OK;
}
