/* Reading storage.json, as any plain JSON is read: into a dynamic value. */
#include <cairn/graph.h>
#include <cairn/value.h>

#include "base/error.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "storage/settings.h"

typedef enum setting_kind {
    PATH,
    SECONDS,
    COUNT,
    SWITCH,
    FORMAT,
    CHUNKS
} setting_kind;

typedef struct setting {
    const char *name;
    setting_kind kind;
    size_t offset;
    const char *expected;
    /* For numbers. In the file 0 means none, which in the options is CAIRN_OFF if their 0 is a default. */
    double least;
    double most;
    double zero;
} setting;

#define AT(member) offsetof(cairn_storage_options, member)
#define MILLISECOND 0.001
#define YEAR 31536000.0

static const setting known_settings[] = {
    {"savePath", PATH, AT(save_path), "a folder's path of 1 to 1023 bytes, in quotes", 0, 0, 0},
    {"autoSaveInterval", SECONDS, AT(autosave_interval), "a number of seconds, or 0 for none", 0, YEAR,
     CAIRN_OFF},
    {"maxAutoSaves", COUNT, AT(max_autosaves), "a whole number from 1", 1, INT32_MAX, 0},
    {"playthroughs", COUNT, AT(playthroughs), "a whole number from 0", 0, INT32_MAX, 0},
    {"backups", COUNT, AT(backups), "a whole number from 0", 0, INT32_MAX, CAIRN_OFF},
    {"dirtyDelay", SECONDS, AT(dirty_delay), "a number of seconds above 0", MILLISECOND, YEAR, 0},
    {"collectTimeout", SECONDS, AT(collect_timeout), "a number of seconds above 0", MILLISECOND, YEAR, 0},
    {"format", FORMAT, AT(format), "\"text\", \"binary\" or \"json\"", 0, 0, 0},
    {"chunks", CHUNKS, AT(chunks), "\"raw\" or \"rows\"", 0, 0, 0},
    {"compression", COUNT, AT(compression), "a zstd level from 1 to 22, or 0 for none", 0, 22, 0},
    {"synchronous", SWITCH, AT(synchronous), "true or false", 0, 0, 0},
    {"saveOnExit", SWITCH, AT(save_on_exit), "true or false", 0, 0, 0},
    {"validateSaves", SWITCH, AT(validate_saves), "true or false", 0, 0, 0},
    {"synced", SWITCH, AT(synced), "true or false", 0, 0, 0},
    {"refuseEdited", SWITCH, AT(refuse_edited), "true or false", 0, 0, 0},
};

typedef struct configuration {
    cairn_storage_options options;
    char save_path[CAIRN_PATH_SIZE]; /* empty unless the file has one */
    bool is_given[CRN_COUNT(known_settings)];
} configuration;

/* Empty unless the value is a string. */
static crn_span setting_text(const cairn_value *value) {
    if (value->kind != CAIRN_VALUE_STRING)
        return crn_span_of("");
    return (crn_span){(const uint8_t *)value->as.text.data, value->as.text.size};
}

/* The place of the value in a list of words, or -1. */
static int choice_of(const cairn_value *value, const char *words) {
    crn_span word;
    for (int place = 0; crn_next_word(&words, &word); place++)
        if (crn_equal_folded(word, setting_text(value)))
            return place;
    return -1;
}

static bool take_setting_number(void *member, const setting *rule, const cairn_value *value) {
    if (value->kind != CAIRN_VALUE_INTEGER && value->kind != CAIRN_VALUE_FLOAT)
        return false;
    const double given = value->kind == CAIRN_VALUE_FLOAT ? value->as.real : (double)value->as.integer;
    if (!(given >= rule->least && given <= rule->most))
        return false;
    const double number = given > 0 ? given : rule->zero;
    if (rule->kind == SECONDS)
        *(double *)member = number;
    else
        *(int32_t *)member = (int32_t)number;
    return rule->kind == SECONDS || (int32_t)number == number;
}

/* "C:\new" in JSON has a newline where a backslash was meant, so control characters are refused. */
static bool take_setting_path(char path[CAIRN_PATH_SIZE], crn_span text) {
    crn_copy_printable(path, CAIRN_PATH_SIZE, text);
    return text.size && crn_span_is(text, path);
}

static bool take_setting_value(configuration *config, const setting *rule, const cairn_value *value) {
    void *member = (uint8_t *)&config->options + rule->offset;
    const int choice = choice_of(value, rule->kind == FORMAT ? "text binary json" : "raw rows");
    switch (rule->kind) {
    case PATH:
        return take_setting_path(config->save_path, setting_text(value));
    case SWITCH:
        *(bool *)member = value->kind == CAIRN_VALUE_BOOL && value->as.boolean;
        return value->kind == CAIRN_VALUE_BOOL;
    case FORMAT:
        *(cairn_format *)member =
            choice ? (cairn_format)choice : CAIRN_FORMAT_TEXT; /* not 0 in every build */
        return choice >= 0;
    case CHUNKS:
        *(cairn_chunks *)member = (cairn_chunks)choice;
        return choice >= 0;
    default:
        return take_setting_number(member, rule, value);
    }
}

static bool fail_value(const setting *rule, const cairn_value *value, cairn_error *error) {
    crn_error_set(error, CAIRN_ERROR_RANGE, "must be %s", rule->expected);
    uint8_t number[CRN_NUMBER_ROOM + 1];
    if (value->kind == CAIRN_VALUE_INTEGER || value->kind == CAIRN_VALUE_FLOAT) {
        const int64_t bits = value->as.integer; /* or those of the float, which shares its place */
        *(value->kind == CAIRN_VALUE_FLOAT ? crn_store_f64(number, (uint64_t)bits)
                                           : crn_store_signed(number, bits)) = 0;
        crn_error_append_reason(error, ", not %s", (const char *)number);
    } else if (value->kind == CAIRN_VALUE_STRING) {
        crn_error_append_reason(error, ", not \"%.*s\"", CRN_SHOW(setting_text(value)));
    }
    crn_error_prepend_path(error, "%s", rule->name);
    return false;
}

static bool take_setting(configuration *config, const cairn_entry *entry, cairn_error *error) {
    crn_nearest nearest = {.wanted = setting_text(&entry->key)};
    for (size_t i = 0; i < CRN_COUNT(known_settings); i++) {
        crn_nearest_offer(&nearest, crn_span_of(known_settings[i].name));
        if (!crn_equal_folded(nearest.wanted, crn_span_of(known_settings[i].name)))
            continue;
        if (config->is_given[i])
            return crn_fail(error, CAIRN_ERROR_SYNTAX, "\"%s\" is given twice", known_settings[i].name);
        config->is_given[i] = true;
        return take_setting_value(config, &known_settings[i], &entry->value) ||
               fail_value(&known_settings[i], &entry->value, error);
    }
    crn_error_set(error, CAIRN_ERROR_UNKNOWN, "there is no setting \"%.*s\"", CRN_SHOW(nearest.wanted));
    crn_nearest_suggest(&nearest, error);
    return false;
}

static bool fail_shape(cairn_error *error) {
    return crn_fail(error, CAIRN_ERROR_SYNTAX,
                    "the file must be one object between { and }, in UTF-8 and with no comments");
}

/* Anything else would be taken for one of Cairn's other encodings, and get an error about that. */
static bool starts_an_object(const char *text) {
    const char *start = (const char *)crn_without_byte_order_mark(crn_span_of(text)).data;
    return start[strspn(start, " \t\r\n")] == '{';
}

static bool take_settings(configuration *config, const crn_host *host, crn_span text, cairn_error *error) {
    if (!starts_an_object((const char *)text.data))
        return fail_shape(error);
    cairn_context *context = crn_private_context(host, error);
    if (!context)
        return false;
    cairn_arena *arena = cairn_arena_create(context);
    cairn_value data = {0};
    bool taken =
        (arena || crn_fail_memory(error)) &&
        cairn_load_memory(context, text.data, text.size, CAIRN_NAMED_IN_PLACE("data", cairn_value, data),
                          &(cairn_load_options){.allocator = cairn_arena_allocator(arena)}, error) &&
        ((data.kind == CAIRN_VALUE_TABLE && data.as.table) || fail_shape(error));
    for (size_t i = 0; taken && i < data.as.table->count; i++)
        taken = take_setting(config, &data.as.table->entries[i], error);
    cairn_context_destroy(context);
    cairn_arena_destroy(arena);
    return taken;
}

bool cairn_storage_read_config(cairn_context *context, const char *path, cairn_storage_options *options,
                               char save_path[CAIRN_PATH_SIZE], cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    configuration config = {.options = *options};
    crn_span text;
    crn_blob *blob = crn_file_read(crn_context_host(context), path, UINT64_MAX, &text, error);
    const bool taken = blob && take_settings(&config, crn_context_host(context), text, error);
    crn_blob_release(blob);
    if (!taken) {
        crn_error_in_file(error, path);
        return false;
    }
    *options = config.options;
    if (config.save_path[0])
        options->save_path = memcpy(save_path, config.save_path, strlen(config.save_path) + 1);
    return true;
}
