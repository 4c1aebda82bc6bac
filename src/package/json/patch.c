#include "package/json/patch.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/map.h"
#include "base/text.h"
#include "package/json/checksum.h"
#include "package/json/dialect.h"

#ifdef CAIRN_WITH_JANSSON

#include <jansson.h>

/* A member of an object, or an element of an array. */
typedef struct json_part {
    crn_span indent; /* the white space before it */
    crn_span key;    /* with its quotes; null in an array */
    crn_span value;
    crn_span name; /* the key, decoded */
} json_part;

typedef struct json_parts {
    crn_buffer list;
    crn_dictionary by_name;
} json_parts;

/* Bytes of the original, and the range of `texts` that takes their place. */
typedef struct json_splice {
    const uint8_t *start, *end;
    size_t text, size;
} json_splice;

typedef struct json_patcher {
    const crn_json_patch *patch;
    cairn_error *error;
    crn_arena arena;
    crn_buffer splices, texts;
    crn_span top; /* the original's outermost value */
    bool has_returns;
} json_patcher;

bool crn_json_fail_layout(cairn_error *error) {
    return crn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                    "this change cannot be made in the JSON as it is laid out");
}

static size_t end_of_json_token(crn_span text, size_t at) {
    if (text.data[at] == '"') {
        for (at++; at < text.size && text.data[at] != '"';)
            at += text.data[at] == '\\' ? 2 : 1;
        return at + 1;
    }
    crn_span plain;
    size_t end = at + crn_json_special_number(text, at, &plain);
    while (end < text.size &&
           (crn_is_name_byte(text.data[end]) || (text.data[end] && strchr("+-.", text.data[end]))))
        end++;
    return end > at ? end : at + 1;
}

static bool is_json_container(crn_span value) {
    return value.data[0] == '{' || value.data[0] == '[';
}

static crn_span json_value_at(crn_span text, size_t start) {
    size_t end = start;
    size_t depth = 0;
    do {
        end = crn_json_skip_gap(text, end);
        const uint8_t byte = text.data[end];
        depth += byte == '{' || byte == '[';
        depth -= byte == '}' || byte == ']';
        end = end_of_json_token(text, end);
    } while (depth);
    return (crn_span){text.data + start, end - start};
}

static crn_span outermost_json_value(crn_span file) {
    const crn_span text = crn_without_byte_order_mark(file);
    return json_value_at(text, crn_json_start(text));
}

/* A null span if out of memory. */
static crn_span decode_json_key(json_patcher *job, crn_span key) {
    if (!memchr(key.data, '\\', key.size))
        return (crn_span){key.data + 1, key.size - 2};
    json_t *string = json_loadb((const char *)key.data, key.size, JSON_DECODE_ANY, NULL);
    const char *name = string ? crn_arena_text(&job->arena, crn_span_of(json_string_value(string))) : NULL;
    json_decref(string);
    return crn_span_of(name);
}

static size_t part_count(const json_parts *parts) {
    return CRN_LENGTH(&parts->list, json_part);
}

static const json_part *part_at(const json_parts *parts, size_t index) {
    return CRN_ITEMS(&parts->list, json_part) + index;
}

static const json_part *part_named(const json_parts *parts, crn_span name) {
    const size_t index = crn_dictionary_get(&parts->by_name, name);
    return index == CRN_ABSENT ? NULL : part_at(parts, index);
}

static bool list_json_parts(json_patcher *job, crn_span whole, json_parts *parts) {
    size_t at = crn_json_skip_gap(whole, 1);
    while (at < whole.size - 1) {
        json_part part = {.indent = {whole.data + at, 0}};
        while (crn_json_is_space(part.indent.data[-1]))
            part.indent = (crn_span){part.indent.data - 1, part.indent.size + 1};
        if (whole.data[0] == '{') {
            part.key = json_value_at(whole, at);
            part.name = decode_json_key(job, part.key);
            if (!part.name.data || !crn_dictionary_put(&parts->by_name, part.name, part_count(parts)))
                return crn_fail_memory(job->error);
            const size_t colon = crn_json_skip_gap(whole, at + part.key.size);
            at = crn_json_skip_gap(whole, colon + 1);
        }
        part.value = json_value_at(whole, at);
        crn_put(&parts->list, &part, sizeof part);
        const size_t comma = crn_json_skip_gap(whole, at + part.value.size);
        at = crn_json_skip_gap(whole, comma + 1);
    }
    return !parts->list.failed || crn_fail_memory(job->error);
}

static const uint8_t *end_of_span(crn_span span) {
    return span.data + span.size;
}

/* What was added to `texts` since `text` takes the place of those bytes. */
static void add_splice(json_patcher *job, const uint8_t *start, const uint8_t *end, size_t text) {
    crn_put(&job->splices, &(json_splice){start, end, text, job->texts.size - text}, sizeof(json_splice));
}

static bool put_new_json_value(json_patcher *job, crn_span value) {
    crn_span plain;
    if (job->patch->only_scalars && is_json_container(value))
        return crn_json_fail_layout(job->error);
    if (crn_json_special_number(value, 0, &plain))
        return crn_fail(job->error, CAIRN_ERROR_TYPE,
                        "plain JSON cannot hold a NaN or an infinity, though Cairn's own JSON can");
    value = job->patch->spelling.data ? job->patch->spelling : value;
    for (size_t i = 0; i < value.size; i++) {
        if (value.data[i] == '\n' && job->has_returns)
            crn_put_byte(&job->texts, '\r');
        crn_put_byte(&job->texts, value.data[i]);
    }
    return true;
}

static bool replace_json_value(json_patcher *job, crn_span original, crn_span value) {
    const size_t text = job->texts.size;
    const bool done = put_new_json_value(job, value);
    add_splice(job, original.data, end_of_span(original), text);
    return done;
}

/* The parts of one container in each of the three texts. */
typedef struct json_versions {
    json_parts before, after, original;
    crn_span whole; /* in the original */
} json_versions;

static bool patch_json_value(json_patcher *job, crn_span before, crn_span after, crn_span original,
                             bool holds_modules);

/* Returns how many members are left. */
static size_t remove_json_members(json_patcher *job, const json_versions *object) {
    const size_t count = part_count(&object->original);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const json_part *part = part_at(&object->original, i);
        if (part_named(&object->after, part->name) || !part_named(&object->before, part->name))
            kept++;
        else if (kept)
            add_splice(job, end_of_span(part[-1].value), end_of_span(part->value), job->texts.size);
        else
            add_splice(job, part->key.data, i + 1 < count ? part[1].key.data : end_of_span(part->value),
                       job->texts.size);
    }
    return kept;
}

static bool add_json_member(json_patcher *job, const json_versions *object, const json_part *added,
                            bool is_first) {
    const size_t count = part_count(&object->original);
    const json_part *last = count ? part_at(&object->original, count - 1) : NULL;
    const uint8_t *place = last ? end_of_span(last->value) : object->whole.data + 1;
    const size_t text = job->texts.size;
    if (!is_first && last) {
        crn_put_byte(&job->texts, ',');
        crn_put(&job->texts, last->indent.data, last->indent.size);
    } else if (!is_first) {
        crn_put_text(&job->texts, ", ");
    }
    crn_put(&job->texts, added->key.data, added->key.size);
    crn_put_text(&job->texts, ": ");
    const bool done = put_new_json_value(job, added->value);
    add_splice(job, place, place, text);
    return done;
}

static bool patch_json_members(json_patcher *job, const json_versions *object) {
    const bool is_top = object->whole.data == job->top.data;
    size_t members = remove_json_members(job, object);
    for (size_t i = 0; i < part_count(&object->after); i++) {
        const json_part *after = part_at(&object->after, i);
        const json_part *before = part_named(&object->before, after->name);
        const json_part *original = part_named(&object->original, after->name);
        const bool is_checksum = is_top && crn_span_is(after->name, CRN_JSON_CHECKSUM_KEY) &&
                                 part_named(&object->after, crn_span_of("$cairn"));
        if (is_checksum || (before && crn_span_equal(before->value, after->value)))
            continue;
        const bool holds_modules =
            is_top && job->patch->is_plain_envelope && crn_span_is(after->name, "modules");
        bool done;
        if (!original)
            done = add_json_member(job, object, after, !members++);
        else if (!before)
            done = replace_json_value(job, original->value, after->value);
        else
            done = patch_json_value(job, before->value, after->value, original->value, holds_modules);
        if (!done)
            return false;
    }
    return true;
}

static bool patch_json_parts(json_patcher *job, const json_versions *versions, crn_span after,
                             bool holds_modules) {
    const size_t count = part_count(&versions->after);
    const size_t written = part_count(&versions->original);
    if (after.data[0] == '{' && !holds_modules)
        return patch_json_members(job, versions);
    if (count != part_count(&versions->before) || (count != written && !holds_modules))
        return replace_json_value(job, versions->whole, after);
    for (size_t i = 0; i < count; i++) {
        const crn_span original = i < written ? part_at(&versions->original, i)->value : job->top;
        if (!patch_json_value(job, part_at(&versions->before, i)->value, part_at(&versions->after, i)->value,
                              original, false))
            return false;
    }
    return true;
}

/* The recursion follows the JSON, which has been read and so is not too deep. */
static bool patch_json_value(json_patcher *job, crn_span before, crn_span after, crn_span original,
                             bool holds_modules) {
    if (crn_span_equal(before, after))
        return true;
    if (!is_json_container(after) || before.data[0] != after.data[0] || original.data[0] != after.data[0])
        return replace_json_value(job, original, after);
    const json_parts none = {{.allocator = job->arena.allocator}, {.allocator = job->arena.allocator}};
    json_versions versions = {none, none, none, original};
    const bool done = list_json_parts(job, before, &versions.before) &&
                      list_json_parts(job, after, &versions.after) &&
                      list_json_parts(job, original, &versions.original) &&
                      patch_json_parts(job, &versions, after, holds_modules);
    json_parts *const all[] = {&versions.before, &versions.after, &versions.original};
    for (size_t i = 0; i < CRN_COUNT(all); i++) {
        crn_buffer_free(&all[i]->list);
        crn_dictionary_free(&all[i]->by_name);
    }
    return done;
}

static int by_splice_start(const void *a, const void *b) {
    const json_splice *first = a;
    const json_splice *second = b;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->text > second->text) - (first->text < second->text);
}

static bool put_spliced(const json_patcher *job, crn_buffer *out) {
    json_splice *splices = CRN_ITEMS(&job->splices, json_splice);
    const size_t count = CRN_LENGTH(&job->splices, json_splice);
    const uint8_t *copied = job->patch->original.data;
    if (job->splices.failed || job->texts.failed)
        return crn_fail_memory(job->error);
    if (count)
        qsort(splices, count, sizeof *splices, by_splice_start);
    for (size_t i = 0; i < count; i++) {
        if (splices[i].start < copied)
            return crn_json_fail_layout(job->error);
        crn_put(out, copied, (size_t)(splices[i].start - copied));
        crn_put(out, crn_buffer_span(&job->texts).data + splices[i].text, splices[i].size);
        copied = splices[i].end;
    }
    crn_put(out, copied, (size_t)(end_of_span(job->patch->original) - copied));
    return !out->failed || crn_fail_memory(job->error);
}

bool crn_json_apply_patch(const crn_json_patch *patch, crn_buffer *out, cairn_error *error) {
    const crn_buffer empty = {.allocator = out->allocator};
    const uint8_t *newline = memchr(patch->original.data, '\n', patch->original.size);
    json_patcher job = {.patch = patch,
                        .error = error,
                        .arena = {.allocator = out->allocator},
                        .splices = empty,
                        .texts = empty,
                        .top = outermost_json_value(patch->original),
                        .has_returns = newline && newline != patch->original.data && newline[-1] == '\r'};
    const bool done = patch_json_value(&job, outermost_json_value(patch->before),
                                       outermost_json_value(patch->after), job.top, false) &&
                      put_spliced(&job, out);
    crn_arena_free(&job.arena);
    crn_buffer_free(&job.splices);
    crn_buffer_free(&job.texts);
    return done;
}

#endif
