#include "project.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Entities have had ids, which references need, since this major version. */
#define OLDEST_VERSION 1

static json_t *read_json(const char *path, cairn_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        cairn_refuse(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    /* Jansson does not take the byte order mark that some editors add. */
    char mark[3];
    if (fread(mark, 1, sizeof mark, file) != sizeof mark || memcmp(mark, "\xEF\xBB\xBF", sizeof mark) != 0)
        rewind(file);
    json_error_t problem;
    json_t *json = json_loadf(file, 0, &problem);
    (void)fclose(file);
    if (!json)
        cairn_refuse(error, "%s:%d:%d: broken JSON: %s", path, problem.line, problem.column, problem.text);
    return json;
}

static bool is_separator(char letter) {
#ifdef _WIN32
    return letter == '/' || letter == '\\';
#else
    return letter == '/';
#endif
}

/* The path of `relative`, which starts from the folder of the file `project`. The caller frees it. */
static char *path_beside(const char *project, const char *relative) {
    size_t folder = strlen(project);
    while (folder && !is_separator(project[folder - 1]))
        folder--;
    const size_t room = folder + strlen(relative) + 1;
    char *path = malloc(room);
    if (path)
        (void)snprintf(path, room, "%.*s%s", (int)folder, project, relative);
    return path;
}

/* With every `..` and symbolic link followed. The caller frees it. */
static char *real_path_beside(const char *project, const char *relative) {
    char *path = path_beside(project, relative);
#ifdef _WIN32
    char *real = path ? _fullpath(NULL, path, 0) : NULL;
#else
    char *real = path ? realpath(path, NULL) : NULL;
#endif
    const int number = errno;
    free(path);
    errno = number;
    return real;
}

static bool lies_in(const char *path, const char *folder) {
    const size_t size = strlen(folder);
    return strncmp(path, folder, size) == 0 && (is_separator(folder[size - 1]) || is_separator(path[size]));
}

/* A map from a stranger must not be able to pack the other files of this machine. */
static json_t *read_separate_level(const char *project, const char *relative, cairn_error *error) {
    char *folder = real_path_beside(project, ".");
    char *path = folder ? real_path_beside(project, relative) : NULL;
    json_t *level = NULL;
    if (is_separator(relative[0]) || (path && !lies_in(path, folder)))
        cairn_refuse(error, "%s: the level file %s is outside the project's folder", project, relative);
    else if (!path)
        cairn_refuse(error, "%s: the level file %s: %s", project, relative, strerror(errno));
    else
        level = read_json(path, error);
    free(path);
    free(folder);
    return level;
}

static bool add_levels(const char *path, json_t *levels, const json_t *listed, cairn_error *error) {
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *level = json_array_get(listed, i);
        const char *relative = json_string_value(json_object_get(level, "externalRelPath"));
        const bool is_separate = relative && !json_is_array(json_object_get(level, "layerInstances"));
        level = is_separate ? read_separate_level(path, relative, error) : json_incref(level);
        if (!level)
            return false;
        if (json_array_append_new(levels, level))
            return cairn_refuse(error, "%s: out of memory", path);
    }
    return true;
}

static bool gather_levels(const char *path, const json_t *project, json_t *levels, cairn_error *error) {
    const char *version = json_string_value(json_object_get(project, "jsonVersion"));
    const json_t *worlds = json_object_get(project, "worlds");
    if (version && strtol(version, NULL, 10) < OLDEST_VERSION)
        return cairn_refuse(error,
                            "%s: this map is from LDtk %s, which is too old; save it with %d.0 or later",
                            path, version, OLDEST_VERSION);
    if (!json_is_array(json_object_get(project, "levels")))
        return cairn_refuse(error, "%s: this is not an LDtk project: it has no \"levels\"", path);
    if (!add_levels(path, levels, json_object_get(project, "levels"), error))
        return false;
    /* A project with several worlds keeps its levels in them. */
    for (size_t i = 0; i < json_array_size(worlds); i++) {
        const json_t *listed = json_object_get(json_array_get(worlds, i), "levels");
        if (!json_is_array(listed))
            return cairn_refuse(error, "%s: world %zu has no \"levels\"", path, i);
        if (!add_levels(path, levels, listed, error))
            return false;
    }
    return true;
}

json_t *read_levels(const char *path, cairn_error *error) {
    json_t *project = read_json(path, error);
    json_t *levels = json_array();
    if (project && !levels)
        cairn_refuse(error, "%s: out of memory", path);
    const bool done = project && levels && gather_levels(path, project, levels, error);
    json_decref(project);
    if (done)
        return levels;
    json_decref(levels);
    return NULL;
}
