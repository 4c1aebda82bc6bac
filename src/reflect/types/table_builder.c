/* The functions behind the macros of table.h. */
#include "base/error.h"
#include "reflect/types/describe.h"
#include "reflect/types/names.h"

void cairn_i_table(cairn_builder *builder, const char *name) {
    cairn_i_names(builder, CAIRN_I_TABLE_NAMES, name, &(cairn_name_options){0});
    builder->names->table.refresh = crn_refresh_table;
}

void cairn_i_entries(cairn_builder *builder, const void *(*next)(const void *entry),
                     const char *(*key)(const void *entry, char *scratch)) {
    builder->names->table.next = next;
    builder->names->table.key = key;
}

static const char *keep_key(const cairn_builder *builder, const char *key) {
    if (key && *key)
        return crn_builder_keep(builder, key, strlen(key) + 1);
    crn_error_set(builder->error, CAIRN_ERROR_DESCRIPTION, "a renaming in %s lacks a key",
                  builder->names->name);
    return NULL;
}

static const cairn_rename *keep_renamings(const cairn_builder *builder, const cairn_rename *given) {
    size_t count = 0;
    while (given[count].was)
        count++;
    cairn_rename *kept = crn_builder_keep(builder, NULL, (count + 1) * sizeof *kept);
    for (size_t i = 0; kept && i < count; i++)
        kept[i] = (cairn_rename){keep_key(builder, given[i].was), keep_key(builder, given[i].now)};
    return kept;
}

void cairn_i_table_options(cairn_builder *builder, const cairn_table_options *options) {
    cairn_table_options *kept = &builder->names->table.options;
    *kept = *options;
    if (options->renamed)
        kept->renamed = keep_renamings(builder, options->renamed);
}

/* An enum cannot lead a parallel table, which has no count: its last name may be one past the rows. */
static const char *advice_for_leader(const crn_names *leader) {
    if (crn_is_table(leader))
        return "is a table. Write CAIRN_PARALLEL_TABLE";
    if (leader->kind == CAIRN_I_ENUM_NAMES)
        return "is an enum. Write CAIRN_ENUM_TABLE, with the count of the rows";
    return "is neither a table nor a plain enum";
}

void cairn_i_rows(cairn_builder *builder, const void *(*rows)(size_t *count), size_t row_size,
                  void (*leader)(cairn_builder *builder), cairn_i_names_kind leader_kind) {
    crn_names *names = builder->names;
    names->table.rows = rows;
    names->table.row_size = row_size;
    crn_names *found = crn_builder_names(builder, leader);
    if (found && found->kind != leader_kind) {
        crn_error_set(builder->error, CAIRN_ERROR_DESCRIPTION, "%s takes its keys from %s, which %s",
                      names->name, found->name, advice_for_leader(found));
        return;
    }
    for (const crn_names *each = found; each; each = each->table.leader) {
        if (each == names) {
            crn_error_set(builder->error, CAIRN_ERROR_DESCRIPTION, "%s must run parallel to another table",
                          names->name);
            return;
        }
    }
    names->table.leader = found;
}

void cairn_i_indexed_by(cairn_builder *builder, void (*names)(cairn_builder *builder), cairn_i_indexed what,
                        uint32_t first) {
    builder->qualifiers.names = names;
    builder->qualifiers.indexed = what;
    builder->qualifiers.first_name = first;
}

void cairn_i_existing(cairn_builder *builder) {
    builder->qualifiers.exists = true;
}

void cairn_i_generates(cairn_builder *builder, void (*table)(cairn_builder *builder),
                       bool (*generate)(const void *object, cairn_error *error), void (*undo)(void)) {
    const crn_generator generator = {
        .table = crn_builder_names(builder, table),
        .generate = generate,
        .undo = undo,
        .takes_user = {CRN_TAKES_USER(builder, generate), CRN_TAKES_USER(builder, undo)},
        .user = builder->context->host.user};
    if (!generator.table)
        return;
    if (!crn_is_table(generator.table) || !generate) {
        crn_error_set(builder->error, CAIRN_ERROR_DESCRIPTION,
                      "CAIRN_GENERATES in %s needs a table and a function", builder->type->options.name);
        return;
    }
    generator.table->table.is_generated = true;
    crn_generator **end = &builder->type->generators;
    while (*end)
        end = &(*end)->next;
    *end = crn_builder_keep(builder, &generator, sizeof generator);
}
