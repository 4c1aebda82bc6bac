#include "reflect/types/access.h"

#include <inttypes.h>
#include <stb_ds.h>

#include "base/error.h"
#include "reflect/types/containers.h"
#include "reflect/types/names.h"
#include "reflect/types/omissions.h"

crn_step crn_element_step(const crn_node *sequence, size_t index, size_t width) {
    if (sequence->kind == CRN_GRID && width)
        return (crn_step){.kind = CRN_STEP_CELL, .x = index % width, .y = index / width};
    const crn_enum_name *name = sequence->kind == CRN_MAP ? crn_element_name(sequence, index) : NULL;
    return name ? (crn_step){.kind = CRN_STEP_KEY, .name = crn_span_of(name->name)}
                : (crn_step){.kind = CRN_STEP_INDEX, .x = index};
}

void crn_put_frame(crn_buffer *out, const crn_frame *frame) {
    if (!frame)
        return;
    crn_put_frame(out, frame->up);
    if (frame->sequence) {
        const crn_step step = crn_element_step(frame->sequence, frame->index, frame->width);
        crn_put_step(out, &step);
    } else if (frame->member) {
        crn_put_byte(out, '.');
        crn_put_text(out, frame->member->options.name);
    }
}

bool crn_fail_in_frame(const cairn_context *context, const crn_frame *frame, cairn_error *error) {
    crn_buffer path = {.allocator = &context->host.allocator};
    crn_put_frame(&path, frame);
    crn_error_prepend_path(error, "%s", crn_buffer_text(&path));
    crn_buffer_free(&path);
    return false;
}

bool crn_fail_too_deep(const cairn_context *context, cairn_error *error) {
    return crn_fail_depth(error, context->host.limits.depth);
}

CRN_COLD CRN_NOINLINE uint64_t crn_load_any_native(const uint8_t *bytes, size_t size) {
    uint64_t word = 0;
    memcpy((uint8_t *)&word + (CRN_BIG_ENDIAN ? sizeof word - size : 0), bytes, size);
    return word;
}

CRN_COLD CRN_NOINLINE void crn_store_any_native(uint8_t *bytes, size_t size, uint64_t word) {
    memcpy(bytes, (const uint8_t *)&word + (CRN_BIG_ENDIAN ? sizeof word - size : 0), size);
}

uint64_t crn_extent_value(const cairn_extent *extent, const cairn_scope *scope) {
    if (extent->number.size)
        return crn_load_number(extent->number, (const uint8_t *)scope->owner + extent->offset);
    if (extent->named)
        return crn_elements_needed(extent->named);
    return extent->computed ? crn_call_computed(extent, scope) : extent->constant;
}

bool crn_arm_is_active(const crn_member *member, const cairn_scope *scope) {
    const cairn_tag *tag = member->options.tag;
    bool matches = !tag;
    if (tag) {
        const uint64_t word = crn_load_number(tag->number, (const uint8_t *)scope->owner + tag->offset);
        for (size_t i = 0; i < tag->count; i++)
            matches |= ((word ^ (uint64_t)tag->values[i]) & crn_number_mask(tag->number)) == 0;
        matches ^= tag->is_otherwise;
    }
    return matches && (!member->options.when || crn_call_when(member, scope));
}

static bool measure(crn_view *view, const cairn_scope *scope, cairn_error *error) {
    const crn_node *node = view->node;
    if (view->is_null && (node->height || !node->width->number.size || node->width->is_loaders))
        return true;
    const uint64_t width = crn_extent_value(node->width, scope);
    const uint64_t height = node->height ? crn_extent_value(node->height, scope) : 1;
    const uint64_t most = node->form == CAIRN_I_FORM_COUNTED ? node->fixed_count
                          : view->is_null                    ? 0
                                                             : UINT32_MAX;
    if (width > most || height > UINT32_MAX || width * height > most ||
        width * height > SIZE_MAX / view->stride)
        return crn_fail(error, CAIRN_ERROR_RANGE,
                        view->is_null ? "it is NULL, but its length is %" PRId64
                                      : "it cannot have the length %" PRId64,
                        (int64_t)(height > UINT32_MAX ? height
                                  : width > most      ? width
                                                      : width * height));
    if (node->capacity && node->capacity->described && crn_extent_value(node->capacity, scope) < width)
        return crn_fail(error, CAIRN_ERROR_RANGE,
                        "it has %" PRIu64 " elements where its capacity says %" PRIu64, width,
                        crn_extent_value(node->capacity, scope));
    view->width = (size_t)width;
    view->height = (size_t)height;
    return true;
}

static bool view_stb(crn_view *view, cairn_error *error) {
    const crn_node *node = view->node;
    if (view->is_null)
        return true;
    if (node->form == CAIRN_I_FORM_STB_ARRAY) {
        view->width = stbds_header((void *)view->first)->length;
        return true;
    }
    uint8_t *fallback = view->first - view->stride;
    view->width = stbds_header((void *)fallback)->length - 1;
    if (node->is_fallback) {
        view->first = fallback;
        view->is_null = crn_is_zero(fallback, view->stride);
        view->width = !view->is_null;
    }
    return node == node->member->node || crn_is_zero(fallback, view->stride) ||
           crn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                    "a map inside an array cannot have a default entry; put it in a struct");
}

/* A grid that is empty is not there yet, whatever its sides say. */
static bool view_container(const cairn_context *context, crn_view *view, const uint8_t *value,
                           const cairn_scope *scope, cairn_error *error) {
    const crn_node *node = view->node;
    crn_contents contents;
    if (!CRN_FEATURE(context, crn_contents_of)(context, node, value, &contents, error))
        return false;
    view->first = contents.first;
    view->handle = contents.handle;
    view->width = contents.count;
    view->is_null = node->kind == CRN_GRID && !contents.count;
    if (!node->width || view->is_null)
        return true;
    return measure(view, scope, error) &&
           (view->width * view->height == contents.count ||
            crn_fail(error, CAIRN_ERROR_RANGE, "it has %zu elements where its sides say %zu by %zu",
                     contents.count, view->width, view->height));
}

bool crn_view_of(const cairn_context *context, const crn_node *node, const uint8_t *value,
                 const cairn_scope *scope, crn_view *view, cairn_error *error) {
    *view = (crn_view){.node = node, .height = 1, .stride = node->element->size};
    if (node->names && !crn_names_refresh(node->names, context->operation, error))
        return false;
    bool valid = true;
    if (node->form == CAIRN_I_FORM_ADAPTER) {
        view->handle = crn_writable(value);
        view->width = node->adapter->length(node->adapter->user, value);
    } else if (node->container) {
        valid = view_container(context, view, value, scope, error);
    } else if (node->form == CAIRN_I_FORM_TABLE_STATE) {
        view->width = crn_names_count(node->names);
    } else if (crn_is_inline(node) || node->form == CAIRN_I_FORM_TRAILING) {
        view->first = crn_writable(value);
        view->width = node->form == CAIRN_I_FORM_TILES ? node->count : node->fixed_count;
        view->height = node->form == CAIRN_I_FORM_TILES ? node->fixed_count / node->count : 1;
        valid = !node->width || measure(view, scope, error);
    } else {
        *(node->layout == CAIRN_GRID_FLAT ? &view->first : &view->handle) = crn_load_pointer(value);
        view->is_null = !crn_load_pointer(value);
        valid = node->stb ? view_stb(view, error) : measure(view, scope, error);
    }
    view->count = valid ? view->width * view->height : 0;
    return valid && (!CRN_UNLIKELY(context->omissions) || crn_omit_entries(context->omissions, view, error));
}

bool crn_check_rows(const crn_view *view, cairn_error *error) {
    for (size_t y = 0; view->count && y < view->height; y++)
        if (!crn_load_pointer(view->handle + y * sizeof(void *)))
            return crn_fail(error, CAIRN_ERROR_POINTER, "its row %zu is NULL", y);
    return true;
}

void crn_copy_described_struct(const crn_class *type, uint8_t *to, const uint8_t *from) {
    const uint8_t *const mask = type->mask;
    const size_t size = type->mask_end;
    const size_t word = sizeof(uint64_t);
    size_t at = type->mask_start;
    for (; size - at >= word; at += word) {
        const uint64_t bits = crn_load_native(mask + at, word);
        if (bits == UINT64_MAX)
            memcpy(to + at, from + at, word);
        else if (bits)
            crn_store_native(to + at, word,
                             (crn_load_native(to + at, word) & ~bits) |
                                 (crn_load_native(from + at, word) & bits));
    }
    for (; at < size; at++)
        if (mask[at])
            to[at] = (uint8_t)((to[at] & ~mask[at]) | (from[at] & mask[at]));
}

void crn_copy_described(const crn_node *node, uint8_t *to, const uint8_t *from) {
    if (node->exists || node->is_managed)
        return;
    if (node->form == CAIRN_I_FORM_STRUCT) {
        crn_copy_described_struct(node->target, to, from);
    } else if (crn_is_inline(node) &&
               (node->lifetime || node->element->element || node->element->form == CAIRN_I_FORM_STRUCT)) {
        for (size_t at = 0; at < node->size; at += node->element->size)
            crn_copy_described(node->element, to + at, from + at);
    } else if (crn_bitfield_of(node).bits) {
        crn_store_number(crn_bitfield_of(node), to, crn_load_number(crn_bitfield_of(node), from));
    } else if (!node->is_fallback) {
        memcpy(to, from, node->size);
    }
}

void crn_swap_described(const crn_class *type, uint8_t *first, uint8_t *second) {
    for (size_t i = 0; i < type->size; i++) {
        if (!type->mask[i])
            continue;
        const uint8_t difference = (uint8_t)((first[i] ^ second[i]) & type->mask[i]);
        first[i] ^= difference;
        second[i] ^= difference;
    }
    for (size_t i = 0; i < type->self.part_count; i++) {
        const crn_part part = type->self.parts[i];
        part.lifetime->swap(first + part.offset, second + part.offset);
    }
}

void crn_swap_values(const crn_node *node, uint8_t *first, uint8_t *second) {
    if (node->form == CAIRN_I_FORM_STRUCT) {
        crn_swap_described(node->target, first, second);
        return;
    }
    if (crn_is_inline(node)) {
        for (size_t at = 0; at < node->size; at += node->element->size)
            crn_swap_values(node->element, first + at, second + at);
        return;
    }
    for (size_t i = 0; i < node->size; i++) {
        const uint8_t byte = first[i];
        first[i] = second[i];
        second[i] = byte;
    }
}

bool crn_is_zero(const uint8_t *bytes, size_t size) {
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

const void *crn_value_target(const cairn_value *value) {
    switch (value->kind) {
    case CAIRN_VALUE_LIST:
        return value->as.list;
    case CAIRN_VALUE_TABLE:
        return value->as.table;
    case CAIRN_VALUE_OBJECT:
        return value->as.object.address;
    default:
        return NULL;
    }
}

cairn_type crn_type_of_target(const cairn_context *context, const cairn_value *value) {
    if (value->kind == CAIRN_VALUE_LIST)
        return CRN_FEATURE(context, cairn_type_of_cairn_list);
    return value->kind == CAIRN_VALUE_TABLE ? CRN_FEATURE(context, cairn_type_of_cairn_table)
                                            : value->as.object.type;
}
