/* Completion for the debug command. */
#include <cairn/inspect.h>

#include "base/error.h"
#include "base/text.h"
#include "reflect/inspect/command.h"

typedef struct completion {
    crn_inspector *inspector;
    crn_span kept;  /* the start of the line */
    crn_span typed; /* the rest, which a candidate must begin with */
} completion;

static void offer_completion(const completion *line, crn_span candidate) {
    if (candidate.size < line->typed.size ||
        !crn_equal_folded((crn_span){candidate.data, line->typed.size}, line->typed))
        return;
    char kept[1024];
    crn_copy_printable(kept, sizeof kept, line->kept);
    crn_put_format(&line->inspector->out, "%s%.*s\n", kept, (int)candidate.size,
                   (const char *)candidate.data);
}

static void offer_step(const completion *line, crn_step step) {
    crn_buffer *text = &line->inspector->scratch;
    crn_buffer_clear(text);
    crn_put_step(text, &step);
    offer_completion(line, crn_buffer_span(text));
}

static bool offer_starts(const completion *line) {
    crn_inspector *inspector = line->inspector;
    for (size_t i = 0; i < crn_root_count(&inspector->roots); i++)
        offer_completion(line, crn_span_of(crn_root_at(&inspector->roots, i)->name));
    /* There can be a million objects, so they are offered only when no root fits. */
    if (inspector->out.size)
        return true;
    for (size_t i = 0; i < CRN_LENGTH(&inspector->context->data, crn_datum *); i++)
        offer_completion(line, crn_span_of(crn_datum_of(inspector->context, i)->name));
    bool walked = crn_inspector_walk(inspector);
    for (size_t i = 0; walked && i < crn_walk_count(&inspector->walk); i++) {
        const crn_found *found = crn_walk_at(&inspector->walk, i);
        crn_buffer_clear(&inspector->scratch);
        walked = crn_show_object_name(inspector, &inspector->scratch,
                                      crn_class_at(inspector->context, found->class_id), found->address);
        offer_completion(line, crn_buffer_span(&inspector->scratch));
    }
    return walked;
}

static bool offer_steps(const completion *line, crn_span path) {
    const size_t most_elements = 1000;
    crn_cursor cursor;
    crn_view view = {0};
    if (!crn_cursor_at(line->inspector, path, &cursor) || !crn_cursor_enter(line->inspector, &cursor) ||
        (crn_has_elements(cursor.node) && !crn_cursor_view(line->inspector, &cursor, &view)))
        return false;
    for (size_t i = 0; i < view.count && i < most_elements; i++)
        offer_step(line, crn_element_step(cursor.node, i, view.width));
    if (crn_is_builtin(&cursor, CRN_BUILTIN_TABLE)) {
        const cairn_table *table = (const cairn_table *)(const void *)cursor.value;
        for (size_t i = 0; i < table->count; i++) {
            const cairn_value *key = &table->entries[i].key;
            const crn_span name = key->kind == CAIRN_VALUE_STRING
                                      ? (crn_span){(const uint8_t *)key->as.text.data, key->as.text.size}
                                      : (crn_span){NULL, 0};
            if (name.data)
                offer_step(line, (crn_step){.kind = crn_is_identifier(name) ? CRN_STEP_NAME : CRN_STEP_KEY,
                                            .name = name});
        }
        return true;
    }
    for (uint32_t i = 0; cursor.node->kind == CRN_STRUCT && i < cursor.node->target->member_count; i++)
        offer_step(line, (crn_step){.name = crn_span_of(cursor.node->target->members[i].options.name)});
    return true;
}

static bool complete_line(crn_inspector *inspector, crn_span whole) {
    crn_span rest = whole;
    const crn_span verb = crn_take_verb(&rest);
    const crn_span word = rest.size ? crn_take_verb(&rest) : verb;
    completion line = {inspector, {whole.data, (size_t)(word.data - whole.data)}, word};
    crn_argument argument = CRN_TAKES_NOTHING;
    for (size_t i = 0; crn_verb_at(i); i++) {
        if (word.data == verb.data)
            offer_completion(&line, crn_span_of(crn_verb_at(i)->name));
        else if (!rest.size && crn_equal_folded(verb, crn_span_of(crn_verb_at(i)->name)))
            argument = crn_verb_at(i)->argument;
    }
    const crn_closure *closure =
        argument == CRN_TAKES_TYPE
            ? crn_closure_of(inspector->context, &inspector->roots, true, inspector->error)
            : NULL;
    for (uint32_t i = 0; closure && i < closure->schema.type_count; i++)
        offer_completion(&line, crn_span_of(closure->schema.types[i].name));
    if (argument != CRN_TAKES_PATH)
        return inspector->error->code == CAIRN_OK;
    size_t last_step = word.size;
    while (last_step && word.data[--last_step] != '.' && word.data[last_step] != '[') {
    }
    line.kept.size += last_step;
    line.typed = (crn_span){word.data + last_step, word.size - last_step};
    return last_step ? offer_steps(&line, (crn_span){word.data, last_step}) : offer_starts(&line);
}

bool cairn_complete(cairn_context *context, cairn_root roots, const char *line, cairn_buffer *candidates,
                    cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_inspector inspector;
    bool done = crn_inspector_open(&inspector, context, roots, error);
    /* A path that leads nowhere simply has no completions. */
    if (done && !complete_line(&inspector, crn_span_of(line ? line : "")))
        done = error->code != CAIRN_ERROR_MEMORY && crn_error_clear(error);
    return crn_inspector_close(&inspector, done, candidates);
}
