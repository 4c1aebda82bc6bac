#include "reflect/types/containers.h"

#include "base/error.h"
#include "reflect/types/access.h"
#include "reflect/types/names.h"

typedef struct container_listing {
    const struct container_listing *older;
    const crn_node *node;
    size_t count;
    void *elements[];
} container_listing;

void crn_open_container_scope(cairn_context *context, crn_container_scope *scope) {
    const cairn_allocator *allocator = &context->host.allocator;
    *scope = (crn_container_scope){context->containers, {.allocator = allocator}, {.allocator = allocator}};
    context->containers = scope;
}

void crn_close_container_scope(cairn_context *context, crn_container_scope *scope) {
    crn_container_scope **link = &context->containers;
    while (*link && *link != scope)
        link = &(*link)->outer;
    if (*link)
        *link = scope->outer;
    crn_map_free(&scope->by_container);
    crn_arena_free(&scope->arena);
}

static const container_listing *listings_at(const crn_container_scope *scope, const uint8_t *container) {
    const size_t found = scope ? crn_map_get(&scope->by_container, (uintptr_t)container) : CRN_ABSENT;
    return found == CRN_ABSENT ? NULL : crn_pointer_of(found);
}

void **crn_list_anew(const cairn_context *context, const crn_node *node, const uint8_t *container,
                     size_t count, cairn_error *error) {
    crn_container_scope *scope = context->containers;
    if (!scope) {
        crn_error_set(error, CAIRN_ERROR_UNSUPPORTED, "this call cannot look into such a container");
        return NULL;
    }
    container_listing *listing =
        count < SIZE_MAX / 4 / sizeof(void *)
            ? crn_arena_array(&scope->arena, 1, sizeof *listing + count * sizeof(void *))
            : NULL;
    const container_listing *older = listings_at(scope, container);
    if (!listing || !crn_map_put(&scope->by_container, (uintptr_t)container, (uintptr_t)listing)) {
        (void)crn_fail_memory(error);
        return NULL;
    }
    listing->older = older;
    listing->node = node;
    listing->count = count;
    return listing->elements;
}

/* An order of values that is the same on every platform. Pointers do not count in it. */
typedef struct value_order {
    const cairn_context *context;
    cairn_error *error;
    uint32_t depth_left;
} value_order;

static int order_of_values(value_order *order, const crn_node *node, const uint8_t *first,
                           const uint8_t *second);

static int order_of_words(uint64_t first, uint64_t second) {
    return (first > second) - (first < second);
}

static int order_of_numbers(crn_number number, const uint8_t *first, const uint8_t *second) {
    const uint64_t sign = (uint64_t)number.is_signed << 63;
    return order_of_words(crn_load_number(number, first) ^ sign, crn_load_number(number, second) ^ sign);
}

static crn_span text_to_order_by(const value_order *order, const crn_node *node, const uint8_t *value) {
    if (node->form == CAIRN_I_FORM_MANAGED_TEXT)
        return crn_managed_text(node, value);
    if (node->form == CAIRN_I_FORM_STRING)
        return crn_span_of((const char *)crn_load_pointer(value));
    if (node->form == CAIRN_I_FORM_KEY) {
        const crn_enum_name *name = crn_names_refresh(node->names, order->context->operation, order->error)
                                        ? crn_names_by_value(node->names, (uintptr_t)crn_load_pointer(value))
                                        : NULL;
        return crn_span_of(name ? name->name : NULL);
    }
    const uint8_t *end = node->form == CAIRN_I_FORM_TEXT ? memchr(value, 0, node->size) : NULL;
    return (crn_span){value, end ? (size_t)(end - value) : node->size};
}

static int order_of_texts(crn_span first, crn_span second) {
    const size_t shared = first.size < second.size ? first.size : second.size;
    const int order = shared ? memcmp(first.data, second.data, shared) : 0;
    return order ? order : order_of_words(first.size, second.size);
}

static const uint8_t *element_to_order_by(const crn_node *node, const crn_contents *contents, size_t index) {
    return contents->first ? contents->first + index * node->element->size
                           : crn_contained_at(node, contents->handle, index);
}

static int order_of_sequences(value_order *order, const crn_node *node, const uint8_t *first,
                              const uint8_t *second) {
    crn_contents a = {crn_writable(first), NULL, node->fixed_count};
    crn_contents b = {crn_writable(second), NULL, node->fixed_count};
    if (node->container && (!crn_contents_of(order->context, node, first, &a, order->error) ||
                            !crn_contents_of(order->context, node, second, &b, order->error)))
        return 0;
    int result = order_of_words(a.count, b.count);
    for (size_t i = 0; !result && i < a.count; i++)
        result = order_of_values(order, node->element, element_to_order_by(node, &a, i),
                                 element_to_order_by(node, &b, i));
    return result;
}

static int order_of_structs(value_order *order, const crn_class *type, const uint8_t *first,
                            const uint8_t *second) {
    if (!order->depth_left)
        return 0;
    order->depth_left--;
    int result = 0;
    for (uint32_t i = 0; !result && i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        if (!member->is_arm)
            result = order_of_values(order, member->node, first + member->offset, second + member->offset);
    }
    order->depth_left++;
    return result;
}

static int order_of_values(value_order *order, const crn_node *node, const uint8_t *first,
                           const uint8_t *second) {
    if (crn_bitfield_of(node).size)
        return order_of_numbers(crn_bitfield_of(node), first, second);
    if (crn_is_reference(node->kind))
        return 0;
    if (node->kind == CRN_STRUCT)
        return order_of_structs(order, node->target, first, second);
    if (node->container || crn_is_inline(node))
        return order_of_sequences(order, node, first, second);
    return order_of_texts(text_to_order_by(order, node, first), text_to_order_by(order, node, second));
}

/* A merge sort, with room for as many elements in `spare`. */
static void sort_elements(value_order *order, const crn_node *node, void **elements, void **spare,
                          size_t count) {
    if (count < 2)
        return;
    const size_t half = count / 2;
    sort_elements(order, node, elements, spare, half);
    sort_elements(order, node, elements + half, spare, count - half);
    memcpy((void *)spare, (const void *)elements, half * sizeof *spare);
    size_t right = half;
    for (size_t left = 0, to = 0; left < half; to++) {
        const bool takes_right =
            right < count && order_of_values(order, node, elements[right], spare[left]) < 0;
        elements[to] = takes_right ? elements[right++] : spare[left++];
    }
}

static bool put_in_order(const cairn_context *context, const crn_node *node, void **elements, size_t count,
                         cairn_error *error) {
    void **spare = crn_allocate_array(&context->host.allocator, count, sizeof *spare);
    if (!spare)
        return crn_fail_memory(error);
    value_order order = {context, error, context->host.limits.depth};
    sort_elements(&order, node->element, elements, spare, count);
    crn_release(&context->host.allocator, (void *)spare);
    return error->code == CAIRN_OK;
}

static bool list_contents(const cairn_context *context, const crn_node *node, const uint8_t *container,
                          crn_contents *contents, cairn_error *error) {
    for (const container_listing *known = listings_at(context->containers, container); known;
         known = known->older) {
        if (known->node == node) {
            *contents = (crn_contents){NULL, crn_writable(known->elements), known->count};
            return true;
        }
    }
    if (!contents->count)
        return true;
    void **elements = crn_list_anew(context, node, container, contents->count, error);
    if (!elements)
        return false;
    node->container->list(container, elements);
    contents->handle = (uint8_t *)elements;
    return !node->container->is_unordered || put_in_order(context, node, elements, contents->count, error);
}

bool crn_contents_of(const cairn_context *context, const crn_node *node, const uint8_t *container,
                     crn_contents *contents, cairn_error *error) {
    const cairn_container_access *access = node->container;
    *contents = (crn_contents){NULL, crn_writable(container), access->length(container)};
    if (access->data)
        contents->first = contents->count ? access->data(container) : NULL;
    else if (!access->element)
        return list_contents(context, node, container, contents, error);
    return true;
}
