#include "git.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "terminal.h"

#define ATTRIBUTES " -text diff=cairn merge=cairn"

enum {
    COMMAND_ROOM = 8192
};

typedef struct command_line {
    char text[COMMAND_ROOM];
    size_t size;
    bool is_too_long;
} command_line;

static void add_bytes(command_line *line, const char *bytes, size_t size) {
    line->is_too_long |= size >= sizeof line->text - line->size;
    if (line->is_too_long)
        return;
    memcpy(line->text + line->size, bytes, size);
    line->size += size;
    line->text[line->size] = '\0';
}

static void add_text(command_line *line, const char *text) {
    add_bytes(line, text, strlen(text));
}

/* Git runs a driver with `sh` on every system, from the top of the working tree. A merge driver's line also
 * has its `%` expanded, so there an empty pair of quotes keeps each from the letter after it. */
static bool add_path(command_line *line, const char *path) {
    char *whole = absolute_path(path);
    if (!whole) {
        complain("%s: %s", path, strerror(errno));
        return false;
    }
    add_text(line, "'");
    for (const char *at = whole; *at; at++) {
        if (*at == '\'')
            add_text(line, "'\\''");
        else if (*at == '%')
            add_text(line, "%''");
        else
            add_bytes(line, at, 1);
    }
    add_text(line, "'");
    free(whole);
    return true;
}

static bool add_file_flag(command_line *line, const char *name, const char *path) {
    if (!path)
        return true;
    add_text(line, name);
    return add_path(line, path);
}

static bool set_option(const char *name, const char *value) {
    const char *const words[] = {"git", "config", "--local", "--replace-all", name, value, NULL};
    if (run_program(words) == 0)
        return true;
    complain("git could not set %s", name);
    return false;
}

/* The driver is this very program if it was run by its path, and so may not be on git's PATH. */
static bool set_driver(const arguments *given, const char *name, const char *words) {
    command_line line = {.size = 0};
    if (!strpbrk(given->program, "/\\"))
        add_text(&line, "cairn");
    else if (!add_path(&line, given->program))
        return false;
    add_text(&line, words);
    if (!add_file_flag(&line, " --key-file ", given->values[FLAG_KEY_FILE]) ||
        !add_file_flag(&line, " --types ", given->values[FLAG_TYPES]))
        return false;
    if (line.is_too_long)
        complain("the paths for %s are too long", name);
    return !line.is_too_long && set_option(name, line.text);
}

static const uint8_t *find_text(content file, const char *text) {
    const size_t size = strlen(text);
    for (size_t at = 0; at + size <= file.size; at++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a file with a size has data */
        if (memcmp(file.data + at, text, size) == 0)
            return file.data + at;
    return NULL;
}

static bool has_line(content file, const char *line) {
    for (const uint8_t *found; (found = find_text(file, line)) != NULL;) {
        const size_t after = (size_t)(found - file.data) + strlen(line);
        if ((found == file.data || found[-1] == '\n') &&
            (after == file.size || file.data[after] == '\r' || file.data[after] == '\n'))
            return true;
        file = (content){file.data + after, file.size - after};
    }
    return false;
}

static bool append_line(const char *path, content file, const char *line) {
    const char *newline = find_text(file, "\r\n") ? "\r\n" : "\n";
    const char *opening = file.size && file.data[file.size - 1] != '\n' ? newline : "";
    const size_t room = strlen(line) + sizeof "\r\n\r\n";
    uint8_t *longer = malloc(file.size + room);
    if (!longer) {
        complain("out of memory");
        return false;
    }
    if (file.size)
        memcpy(longer, file.data, file.size);
    const int added = snprintf((char *)longer + file.size, room, "%s%s%s", opening, line, newline);
    const bool done = write_content(path, longer, file.size + (size_t)added);
    free(longer);
    return done;
}

static bool add_attributes(session *tool, const char *top, const char *pattern) {
    command_line path = {.size = 0};
    command_line line = {.size = 0};
    content file = {NULL, 0};
    add_text(&path, top);
    add_text(&path, ".gitattributes");
    add_text(&line, pattern);
    add_text(&line, ATTRIBUTES);
    if (mode_of(path.text) >= 0 && !read_content(tool, path.text, &file))
        return false;
    const bool done = has_line(file, line.text) || append_line(path.text, file, line.text);
    free(file.data);
    return done;
}

status run_git_setup(session *tool) {
    const arguments *given = &tool->arguments;
    const char *pattern = given->values[FLAG_PATTERN] ? given->values[FLAG_PATTERN] : "*.cairn";
    char top[1024];
    if (!pattern[0] || strlen(pattern) > 1000 || strpbrk(pattern, " \t\r\n") || strchr("#!\"", pattern[0]))
        return usage_error(given->command, "--pattern takes one pattern of .gitattributes, not ", pattern);
    if (!read_first_line("git rev-parse --show-cdup", top, sizeof top)) {
        complain("run this in the working tree of a git repository, with git on the PATH");
        return STATUS_FAILED;
    }
    /* The driver for common ancestors comes first, so that a failure never leaves the other without it. */
    if (!set_driver(given, "merge.cairn-base.driver", " merge --git=base %O %A %B -o %A") ||
        !set_option("merge.cairn.recursive", "cairn-base") ||
        !set_driver(given, "merge.cairn.driver", " merge --git %O %A %B -o %A") ||
        !set_driver(given, "diff.cairn.textconv", " cat --git") || !add_attributes(tool, top, pattern))
        return STATUS_FAILED;
    printf("git diffs and merges ");
    put_safely(stdout, pattern, strlen(pattern));
    puts(" with cairn. Commit .gitattributes, and run this once in every clone.");
    return STATUS_OK;
}

static bool is_plain_text(content file) {
    for (size_t i = 0; i < file.size; i++)
        if (file.data[i] < ' ' && file.data[i] != '\t' && file.data[i] != '\r' && file.data[i] != '\n')
            return false;
    return true;
}

/* FNV-1a. It only has to make two versions look different. */
static uint64_t fingerprint(content file) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < file.size; i++)
        hash = (hash ^ file.data[i]) * 0x100000001B3U;
    return hash;
}

status show_for_git(session *tool, status (*show_save)(session *tool)) {
    content file;
    if (!read_content(tool, tool->arguments.operands[0], &file))
        return STATUS_FAILED;
    bool done = true;
    if (is_plain_text(file))
        done = write_content("-", file.data, file.size);
    else if (show_save(tool) != STATUS_OK)
        printf("# %" PRIu64 " bytes that cairn cannot read, with the fingerprint %016" PRIx64 "\n",
               (uint64_t)file.size, fingerprint(file));
    free(file.data);
    return done ? STATUS_OK : STATUS_FAILED;
}

/* A file that Cairn wrote says so in its first and last lines, or in its first key. */
static bool is_written_by_hand(session *tool, const char *path) {
    content file;
    if (!read_content(tool, path, &file))
        return false;
    const bool has_header =
        file.size >= strlen("cairn ") && memcmp(file.data, "cairn ", strlen("cairn ")) == 0;
    const bool is_by_hand = file.size && is_plain_text(file) && !has_header &&
                            !find_text(file, "\nend cairn ") && !find_text(file, "\"$cairn\"");
    free(file.data);
    return is_by_hand;
}

/* Returns 0 if there is no conflict. */
static int merge_lines(const char *const *files) {
    const char *const words[] = {"git",    "merge-file", "-L",     "ours",   "-L",     "base", "-L",
                                 "theirs", "--",         files[1], files[0], files[2], NULL};
    return run_program(words);
}

/* NULL unless the result is the same whichever side is ours. Otherwise the descendants of the two may have
 * numbered their objects in either way, and one base would mislead the merge about one of them. */
static cairn_image *merge_both_ways(session *tool, cairn_image *const *images) {
    cairn_image *merged = cairn_image_merge(images[0], images[1], images[2], NULL, &tool->error);
    cairn_image *mirrored =
        merged ? cairn_image_merge(images[0], images[2], images[1], NULL, &tool->error) : NULL;
    const bool is_same = mirrored && cairn_image_diff(merged, mirrored, NULL, &tool->error) == CAIRN_EQUAL;
    cairn_image_destroy(mirrored);
    if (is_same)
        return merged;
    cairn_image_destroy(merged);
    return NULL;
}

/* Git goes on with whatever this leaves, even after a conflict. An empty file is a base of which nothing is
 * known, so that whatever the two sides disagree on is a conflict. */
static status merge_ancestors(session *tool) {
    const char *output = tool->arguments.values[FLAG_OUTPUT];
    cairn_image *images[3] = {NULL, NULL, NULL};
    size_t read = 0;
    while (read < 3 && (images[read] = read_version(tool, tool->arguments.operands[read])))
        read++;
    const bool are_known =
        read == 3 && cairn_image_package(images[1], 0) && cairn_image_package(images[2], 0);
    cairn_image *merged = are_known ? merge_both_ways(tool, images) : NULL;
    cairn_save_options options = {.format = CAIRN_FORMAT_BINARY};
    if (merged && cairn_image_get_info(merged).encrypted)
        options.key = tool->key;
    const bool is_written = merged && write_image(tool, merged, output, options);
    cairn_image_destroy(merged);
    for (size_t i = 0; i < read; i++)
        cairn_image_destroy(images[i]);
    return is_written || write_content(output, (const uint8_t *)"", 0) ? STATUS_OK : STATUS_FAILED;
}

status merge_for_git(session *tool, status (*merge_saves)(session *tool)) {
    const arguments *given = &tool->arguments;
    const bool is_base = given->numbers[FLAG_GIT] == GIT_BASE;
    if (strcmp(given->values[FLAG_OUTPUT], given->operands[1]) != 0 || is_standard(given->operands[1]))
        return usage_error(given->command, "with --git, the output is the file OURS", "");
    if (is_written_by_hand(tool, given->operands[1]) && is_written_by_hand(tool, given->operands[2]))
        return merge_lines(given->operands) == 0 ? STATUS_OK : STATUS_FAILED;
    return is_base ? merge_ancestors(tool) : merge_saves(tool);
}
