#include <stdio.h>

#include "job.h"

static const char usage[] =
    "Usage: cairn-describe HEADER... [--type NAME]... -o OUT.c [OPTION]... [-- COMPILER FLAGS]\n"
    "\n"
    "Writes Cairn's descriptions of the types, and of all that they reach.\n"
    "\n"
    "  -t, --type NAME        a struct's typedef or tag; those in the decisions need none\n"
    "  -d, --decisions FILE   a C file with what the headers cannot say\n"
    "  -o, --output FILE      the C file to write\n"
    "      --check            write nothing, and fail if the output is stale\n"
    "      --scan SOURCE      also list that file's functions and variables as symbols\n"
    "      --depfile FILE     write what was read, as a rule for make\n"
    "  -h, --help, --version\n"
    "\n"
    "In the decisions, besides Cairn's ordinary macros:\n"
    "  CAIRN_EVERY(type, element, options...)   for each member of that C type\n"
    "  CAIRN_SKIP_EVERY(type)\n"
    "  CAIRN_REST, CAIRN_SKIP_REST              in a block, for all that it does not list\n"
    "  CAIRN_REST_NAMED(prefix)                 in an enum or flags block, constants by their prefix\n"
    "  CAIRN_GLOBALS(function, variables...)    describes them, and defines `cairn_root function(void)`\n"
    "  CAIRN_ELSEWHERE(names...)                types that another file describes\n"
    "\n"
    "The exit status is 1 if a decision is missing or wrong or the output is stale, and 2 for other "
    "trouble.\n";

typedef struct Setting {
    const char *name;
    const char *letter;
    const char **one;
    const char ***many;
} Setting;

static bool refuse(const char *text) {
    (void)fprintf(stderr, "cairn-describe: %s\nTry cairn-describe --help.\n", text);
    return false;
}

/* Moves `arguments` on to the option's value, if that is separate. */
static bool take_setting(char ***arguments, Options *options) {
    const Setting settings[] = {{"--type", "-t", NULL, &options->types},
                                {"--decisions", "-d", &options->decisions, NULL},
                                {"--output", "-o", &options->output, NULL},
                                {"--scan", "", NULL, &options->sources},
                                {"--depfile", "", &options->depfile, NULL}};
    const char *given = **arguments;
    const char *name = slice(given, given + strcspn(given, "="));
    for (const Setting *setting = settings; setting < settings + sizeof settings / sizeof *settings;
         setting++) {
        if (!equal(name, setting->name) && !equal(name, setting->letter))
            continue;
        const char *value = equal(name, given) ? *++*arguments : given + strlen(name) + 1;
        if (!value || !*value)
            return refuse(format("%s needs a value", name));
        if (setting->one && *setting->one)
            return refuse(format("%s is given twice", name));
        if (setting->one)
            *setting->one = value;
        if (setting->many)
            arrput(*setting->many, value);
        return true;
    }
    return refuse(format("there is no option %s; the compiler's flags go after --", name));
}

bool read_arguments(char **arguments, Options *options, int *status) {
    *status = STATUS_TROUBLE;
    bool in_flags = false;
    for (; *arguments; arguments++) {
        const char *argument = *arguments;
        if (in_flags) {
            arrput(options->flags, argument);
        } else if (equal(argument, "--")) {
            in_flags = true;
        } else if (equal(argument, "--help") || equal(argument, "-h") || equal(argument, "--version")) {
            (void)fputs(equal(argument, "--version") ? "cairn-describe " CAIRN_VERSION "\n" : usage, stdout);
            *status = STATUS_DONE;
            return false;
        } else if (equal(argument, "--check")) {
            options->check = true;
        } else if (argument[0] != '-') {
            arrput(options->headers, argument);
        } else if (!take_setting(&arguments, options)) {
            return false;
        }
    }
    if (!options->headers)
        return refuse("name the header that declares the types");
    if (!options->types && !options->decisions)
        return refuse("name a type with --type");
    if (!options->output)
        return refuse("name the output with -o");
    return true;
}
