#include "package/image/cell_parts.h"

const crn_shape crn_held_flag = {.kind = CRN_BOOL, .detail = CRN_NONE, .packed_size = CRN_HELD_FLAG_SIZE};

crn_cell_parts crn_fields_of_cell(const crn_type *type) {
    return (crn_cell_parts){
        .index = CRN_NONE, .type = type, .count = type->field_count, .next_list = type->flat_size};
}

crn_cell_parts crn_parts_of(const crn_schema *schema, const crn_shape *whole) {
    if (whole->kind == CRN_STRUCT)
        return crn_fields_of_cell(&schema->types[whole->detail]);
    const bool is_list = whole->kind == CRN_LIST;
    return (crn_cell_parts){.shape = whole->element,
                            .index = CRN_NONE,
                            .count = is_list ? whole->usual_length : whole->detail,
                            .next_flat = is_list ? CRN_HELD_FLAG_SIZE : 0};
}

bool crn_next_part(crn_cell_parts *parts) {
    if (++parts->index == parts->count)
        return false;
    if (parts->type)
        parts->shape = parts->type->fields[parts->index].shape;
    parts->offset = parts->shape->list_size ? parts->next_list : parts->next_flat;
    parts->next_flat += parts->shape->packed_size;
    parts->next_list += parts->shape->list_size;
    return true;
}

typedef struct column_visit {
    const crn_schema *schema;
    crn_column_visitor visit;
    void *user;
} column_visit;

static bool visit_columns_at(const column_visit *job, const crn_shape *shape, size_t offset) {
    if (shape->kind < CRN_STRUCT)
        return job->visit(job->user, shape->kind, offset);
    if (shape->kind == CRN_LIST && !job->visit(job->user, CRN_BOOL, offset))
        return false;
    for (crn_cell_parts part = crn_parts_of(job->schema, shape); crn_next_part(&part);)
        if (part.shape->packed_size && !visit_columns_at(job, part.shape, offset + part.offset))
            return false;
    if (shape->packed_size)
        return true;
    for (crn_cell_parts part = crn_parts_of(job->schema, shape); crn_next_part(&part);)
        if (part.shape->list_size && !visit_columns_at(job, part.shape, offset + part.offset))
            return false;
    return true;
}

bool crn_visit_columns(const crn_schema *schema, const crn_shape *element, crn_column_visitor visit,
                       void *user) {
    const column_visit job = {schema, visit, user};
    return !crn_cell_size(schema, element) || visit_columns_at(&job, element, 0);
}
