#include "reflect/maker.h"

#include <inttypes.h>
#include <stb_ds.h>

#include "base/error.h"
#include "reflect/release.h"

/* The header of stb_ds names these only in its implementation. */
enum {
    STB_BINARY_KEYS = 0,
    STB_STRING_KEYS = 1
};

typedef struct pending_map {
    const crn_node *node;
    uint8_t *entries;
    size_t count;
    uint32_t object;
    bool started;
} pending_map;

void crn_maker_init(crn_maker *maker, cairn_context *context, const cairn_allocator *allocator,
                    cairn_error *error) {
    const cairn_allocator *own = &context->host.allocator;
    *maker = (crn_maker){.context = context,
                         .error = error,
                         .allocator = allocator ? allocator : own,
                         .budget = context->host.limits.memory_bytes,
                         .made = crn_borrow_scratch(context, CRN_SCRATCH_MADE),
                         .expectations = {.allocator = own},
                         .maps = {.allocator = own},
                         .arena = {.allocator = own}};
}

static stbds_array_header *header_of_map(const crn_node *node, uint8_t *entries) {
    return stbds_header((void *)(entries - node->element->size));
}

void crn_maker_close(crn_maker *maker, bool keep) {
    if (!keep) {
        /* A map frees the keys of its entries, and owns none that it has not indexed. */
        for (size_t i = 0; i < CRN_LENGTH(&maker->maps, pending_map); i++) {
            const pending_map *map = &CRN_ITEMS(&maker->maps, pending_map)[i];
            if (!map->started)
                header_of_map(map->node, map->entries)->length = 1;
        }
        crn_release_made(maker->context, &maker->made, maker->allocator, maker->ignores_allocators);
    }
    crn_return_scratch(maker->context, CRN_SCRATCH_MADE, &maker->made);
    crn_buffer_free(&maker->expectations);
    crn_buffer_free(&maker->maps);
    crn_arena_free(&maker->arena);
}

CRN_INLINE const cairn_allocator *allocator_of(const crn_node *node, const cairn_allocator *usual,
                                               bool ignore_own) {
    const cairn_allocator *own =
        node->member ? node->member->options.allocator : node->target->options.allocator;
    return own && !ignore_own ? own : usual;
}

void crn_release_made(cairn_context *context, crn_buffer *made, const cairn_allocator *allocator,
                      bool ignores_allocators) {
    for (size_t i = CRN_LENGTH(made, crn_made); i-- > 0;) {
        const crn_node *node = CRN_ITEMS(made, crn_made)[i].node;
        uint8_t *address = CRN_ITEMS(made, crn_made)[i].address;
        if (node->form == CAIRN_I_FORM_CODEC) {
            node->codec->release(node->codec->user, address);
        } else if (node->form == CAIRN_I_FORM_ADAPTER) {
            node->adapter->release(node->adapter->user, address);
        } else if (node->form == CAIRN_I_FORM_TABLE_STATE) {
            crn_copy_described(node->element, address, context->zeros);
        } else if (node->form == CAIRN_I_FORM_STB_ARRAY) {
            node->stb->free_array(address);
        } else if (node->stb) {
            node->stb->free_map(address - node->element->size, node->element->size);
        } else {
            if (!node->member && node->target->options.destruct) {
                crn_copy_described(node, address, context->zeros);
                node->target->options.destruct(address);
            }
            crn_release(allocator_of(node, allocator, ignores_allocators), address);
        }
    }
    made->size = 0;
}

static CRN_NOINLINE bool over_budget(const crn_maker *maker) {
    return crn_fail(maker->error, CAIRN_ERROR_LIMIT,
                    "the load needs more than the %" PRIu64 " bytes of memory allowed",
                    maker->context->host.limits.memory_bytes);
}

CRN_INLINE bool spend(crn_maker *maker, uint64_t size) {
    if (CRN_UNLIKELY(size > maker->budget || size > SIZE_MAX / 2))
        return over_budget(maker);
    maker->budget -= size;
    return true;
}

bool crn_maker_spend(crn_maker *maker, uint64_t size) {
    return spend(maker, size);
}

/* Comes before making anything, so that logging it cannot fail. */
CRN_INLINE bool prepare(crn_maker *maker, uint64_t size) {
    return spend(maker, size + sizeof(crn_made)) &&
           (crn_reserve(&maker->made, sizeof(crn_made)) || crn_fail_memory(maker->error));
}

CRN_INLINE void log_made(crn_maker *maker, const crn_node *node, void *address) {
    memcpy(maker->made.data + maker->made.size, &(crn_made){address, node}, sizeof(crn_made));
    maker->made.size += sizeof(crn_made);
}

CRN_INLINE uint8_t *make_block(crn_maker *maker, const crn_node *node, uint64_t size) {
    if (!prepare(maker, size))
        return NULL;
    uint8_t *block =
        crn_allocate(allocator_of(node, maker->allocator, maker->ignores_allocators), (size_t)size);
    if (block)
        log_made(maker, node, block);
    else
        (void)crn_fail_memory(maker->error);
    return block;
}

static CRN_NOINLINE bool construct(crn_maker *maker, const crn_class *type, uint8_t *object, size_t size) {
    memset(object, 0, size);
    if (!type->options.construct(object)) {
        maker->made.size -= sizeof(crn_made);
        crn_release(allocator_of(&type->self, maker->allocator, maker->ignores_allocators), object);
        return crn_fail(maker->error, CAIRN_ERROR_REFUSED, "the constructor of %s failed",
                        type->options.name);
    }
    return crn_release_constructed(maker->context, type, object, maker->error);
}

uint8_t *crn_make_object(crn_maker *maker, const crn_class *type, size_t trailing_count) {
    uint64_t size = type->size;
    if (type->trailing && trailing_count)
        size += (uint64_t)trailing_count * type->trailing->node->element->size;
    uint8_t *object = make_block(maker, &type->self, size);
    if (object && type->options.construct)
        return construct(maker, type, object, (size_t)size) ? object : NULL;
    if (object && type->options.destruct)
        memcpy(object, type->defaults, type->size);
    return object;
}

char *crn_make_text(crn_maker *maker, const crn_node *node, crn_span text) {
    uint8_t *copy = make_block(maker, node, (uint64_t)text.size + 1);
    if (copy) {
        memcpy(copy, text.data, text.size);
        copy[text.size] = 0;
    }
    return (char *)copy;
}

const char *crn_default_string(const crn_node *node) {
    const crn_member *member = node->member;
    return member->node == node ? (const char *)crn_load_pointer(member->owner->defaults + member->offset)
                                : NULL;
}

bool crn_make_string(crn_maker *maker, const crn_node *node, uint8_t *to, crn_span text,
                     const crn_frame *frame) {
    const cairn_strings policy = node->member->options.strings;
    const char *string = NULL;
    if (!text.data || (crn_is_map_key(frame) && frame->up->sequence->is_fallback)) {
        crn_store_pointer(to, NULL);
        return true;
    }
    if (crn_is_map_key(frame))
        string = spend(maker, text.size) ? crn_arena_text(&maker->arena, text) : NULL;
    else if (policy == CAIRN_STRINGS_BORROWED)
        string = crn_intern(maker->context, text);
    else if (policy == CAIRN_STRINGS_MIXED && crn_default_string(node) &&
             crn_span_is(text, crn_default_string(node)))
        string = crn_default_string(node);
    else
        string = crn_make_text(maker, node, text);
    crn_store_pointer(to, string);
    return string || crn_fail_memory(maker->error);
}

bool crn_make_coded(crn_maker *maker, const crn_node *node, uint8_t *to, const cairn_plain *plain) {
    const cairn_codec *codec = node->codec;
    cairn_plain given = *plain;
    memset(to, 0, node->size);
    if (!given.text && !given.integer && crn_is_zero((const uint8_t *)&given.real, sizeof given.real))
        return true;
    if (!prepare(maker, given.size))
        return false;
    if (given.text &&
        !(given.text = crn_arena_text(&maker->arena, (crn_span){(const uint8_t *)given.text, given.size})))
        return crn_fail_memory(maker->error);
    if (!codec->decode(codec->user, to, &given, maker->error))
        return crn_fail(maker->error, CAIRN_ERROR_REFUSED, "its codec refused the value");
    if (codec->release)
        log_made(maker, node, to);
    return true;
}

const cairn_scope *crn_keep_scope(crn_maker *maker, crn_frame *frame) {
    if (frame->sequence)
        return crn_keep_scope(maker, frame->up);
    if (frame->kept)
        return frame->kept;
    const cairn_scope *outer = frame->up ? crn_keep_scope(maker, frame->up) : frame->scope.outer;
    cairn_scope *kept = outer || !frame->up ? CRN_NEW(&maker->arena, cairn_scope, 1) : NULL;
    if (kept)
        *kept = (cairn_scope){frame->scope.owner, outer};
    else
        (void)crn_fail_memory(maker->error);
    return frame->kept = kept;
}

static bool disagrees(const crn_maker *maker, uint64_t made, uint64_t stated) {
    return crn_fail(maker->error, CAIRN_ERROR_RANGE,
                    "it has %" PRIu64 " elements where its length says %" PRId64, made, (int64_t)stated);
}

/* Sets a length that nothing else holds. Otherwise says that it must be checked. */
static bool apply_extent(const crn_maker *maker, const cairn_extent *extent, uint64_t value,
                         const crn_frame *frame, bool *check) {
    if (!extent)
        return true;
    *check |= extent->computed || extent->described || (extent->shared && extent->number.size);
    if (!extent->number.size)
        return extent->computed || value == extent->constant || disagrees(maker, value, extent->constant);
    if (extent->described)
        return true;
    crn_store_number(extent->number, crn_writable(frame->scope.owner) + extent->offset, value);
    return crn_number_holds(extent->number, value, false) ||
           crn_fail(maker->error, CAIRN_ERROR_RANGE, "its length member cannot hold %" PRIu64, value);
}

static bool apply_extents(crn_maker *maker, const crn_node *node, crn_frame *frame, uint64_t width,
                          uint64_t height) {
    bool check = false;
    if (!apply_extent(maker, node->width, width, frame, &check) ||
        !apply_extent(maker, node->height, height, frame, &check))
        return false;
    if (!check)
        return true;
    const crn_expectation expected = {node, crn_keep_scope(maker, frame), (uint32_t)width, (uint32_t)height,
                                      maker->object};
    crn_put(&maker->expectations, &expected, sizeof expected);
    return (expected.scope && !maker->expectations.failed) || crn_fail_memory(maker->error);
}

bool crn_check_lengths(crn_maker *maker, bool computed) {
    for (size_t i = 0; i < CRN_LENGTH(&maker->expectations, crn_expectation); i++) {
        const crn_expectation *expected = &CRN_ITEMS(&maker->expectations, crn_expectation)[i];
        const cairn_extent *const extents[] = {expected->node->width, expected->node->height};
        const uint64_t made[] = {expected->width, expected->height};
        for (size_t side = 0; side < 2; side++) {
            if (!extents[side] || (extents[side]->computed != NULL) != computed)
                continue;
            const uint64_t stated = crn_extent_value(extents[side], expected->scope);
            if (stated == made[side])
                continue;
            maker->object = expected->object;
            disagrees(maker, made[side], stated);
            crn_error_prepend_path(maker->error, "%s%s", expected->scope->outer ? "..." : ".",
                                   expected->node->member->options.name);
            return false;
        }
    }
    return true;
}

static bool make_rows(crn_maker *maker, crn_view *view) {
    const crn_node *node = view->node;
    const uint64_t row_size = (uint64_t)view->width * view->stride;
    const uint64_t pointers = ((uint64_t)view->height * sizeof(void *) + 15) / 16 * 16;
    const uint64_t all_rows = row_size * view->height;
    uint8_t *cells = NULL;
    view->handle =
        make_block(maker, node, pointers + (node->layout == CAIRN_GRID_SINGLE_BLOCK ? all_rows : 0));
    if (!view->handle)
        return false;
    if (node->layout == CAIRN_GRID_SINGLE_BLOCK)
        cells = view->handle + pointers;
    else if (node->layout == CAIRN_GRID_ROWS_IN_BLOCK && view->height &&
             !(cells = make_block(maker, node, all_rows)))
        return false;
    for (size_t y = 0; y < view->height; y++) {
        const uint8_t *row = cells ? cells + y * (size_t)row_size : make_block(maker, node, row_size);
        if (!row)
            return false;
        crn_store_pointer(view->handle + y * sizeof(void *), row);
    }
    return true;
}

static bool make_list(crn_maker *maker, crn_view *view, const crn_frame *frame) {
    const crn_node *node = view->node;
    const cairn_extent *capacity = node->capacity;
    uint64_t room = view->count < node->member->options.reserve ? node->member->options.reserve : view->count;
    if (capacity && capacity->described) {
        const uint64_t stated = crn_extent_value(capacity, &frame->scope);
        if (stated < view->count || stated > UINT32_MAX)
            return crn_fail(maker->error, CAIRN_ERROR_RANGE,
                            "it has %zu elements where its capacity says %" PRId64, view->count,
                            (int64_t)stated);
        room = stated > room ? stated : room;
    }
    room += !room;
    bool unused = false;
    if (!apply_extent(maker, capacity, room, frame, &unused) ||
        !(view->first = make_block(maker, node, room * view->stride)))
        return false;
    if (room > view->count)
        memset(view->first + view->count * view->stride, 0, (size_t)(room - view->count) * view->stride);
    return true;
}

/* stb_ds does not check its allocations, so the budget is the only guard here. Entries go straight to their
 * final places: a map with room for all of them does not move when they are indexed. */
static bool make_stb(crn_maker *maker, crn_view *view) {
    const crn_node *node = view->node;
    const size_t slots = view->count + 1;
    if (!prepare(maker, (uint64_t)slots * (view->stride + 32)))
        return false;
    if (node->form == CAIRN_I_FORM_STB_ARRAY) {
        view->first = node->stb->grow(NULL, view->stride, 0, view->count ? view->count : 1);
        stbds_header((void *)view->first)->length = view->count;
    } else {
        pending_map *pending = CRN_PUSH(&maker->maps, pending_map);
        if (!pending)
            return crn_fail_memory(maker->error);
        uint8_t *fallback =
            node->form == CAIRN_I_FORM_STB_MAP
                ? NULL
                : (uint8_t *)node->stb->new_string_map(view->stride, STBDS_SH_STRDUP) - view->stride;
        fallback = node->stb->grow(fallback, view->stride, 0, slots);
        memset(fallback, 0, view->stride);
        stbds_header((void *)fallback)->length = slots;
        view->first = fallback + view->stride;
        *pending = (pending_map){node, view->first, view->count, maker->object, false};
    }
    log_made(maker, node, view->first);
    return true;
}

static bool index_map(crn_maker *maker, pending_map *map) {
    const crn_node *node = map->node;
    const bool by_string = node->form == CAIRN_I_FORM_STB_STRING_MAP;
    uint8_t *key = crn_arena_array(&maker->arena, 1, node->count);
    if (!key)
        return crn_fail_memory(maker->error);
    stbds_array_header *header = header_of_map(node, map->entries);
    map->started = true;
    header->length = 1;
    for (size_t i = 0; i < map->count; i++) {
        memcpy(key, map->entries + i * node->element->size, node->count);
        if (!by_string || crn_load_pointer(key))
            node->stb->put(map->entries, node->element->size, by_string ? crn_load_pointer(key) : key,
                           node->count, by_string ? STB_STRING_KEYS : STB_BINARY_KEYS);
        if (header->length != i + 2) {
            maker->object = map->object;
            crn_error_set(maker->error, CAIRN_ERROR_RANGE, "its key is null or repeats an earlier one");
            crn_error_prepend_path(maker->error, ".%s[%zu]", node->member->options.name, i);
            return false;
        }
    }
    return true;
}

bool crn_index_maps(crn_maker *maker) {
    for (size_t i = 0; i < CRN_LENGTH(&maker->maps, pending_map); i++)
        if (!index_map(maker, &CRN_ITEMS(&maker->maps, pending_map)[i]))
            return false;
    return true;
}

static bool make_fallback(const crn_maker *maker, crn_view *view, const uint8_t *to, const crn_frame *frame) {
    uint8_t *entries = crn_load_pointer(to);
    const uint8_t *inherited =
        crn_load_pointer((const uint8_t *)frame->base.owner + view->node->member->offset);
    if (view->count > 1 || !entries || entries == inherited)
        return crn_fail(maker->error, CAIRN_ERROR_RANGE,
                        "a map has at most one default entry, which must come after the map");
    view->first = entries - view->stride;
    return true;
}

static bool make_adapted(crn_maker *maker, crn_view *view, uint8_t *to) {
    const cairn_adapter *adapter = view->node->adapter;
    view->handle = memset(to, 0, view->node->size);
    if (!view->count)
        return true;
    if (!prepare(maker, (uint64_t)view->count * view->stride))
        return false;
    if (!adapter->resize(adapter->user, to, view->count))
        return crn_fail(maker->error, CAIRN_ERROR_MEMORY, "its container cannot be given %zu elements",
                        view->count);
    if (adapter->release)
        log_made(maker, view->node, to);
    return true;
}

static bool make_inline(const crn_maker *maker, crn_view *view, uint8_t *to) {
    const crn_node *node = view->node;
    const size_t room = node->form == CAIRN_I_FORM_TRAILING ? maker->trailing_room : node->fixed_count;
    if (view->count > room)
        return crn_fail(maker->error, CAIRN_ERROR_RANGE, "its %zu elements do not fit in %zu", view->count,
                        room);
    view->first = to;
    /* Unused elements must not keep pointers that the baseline owns. */
    for (size_t i = view->count; node->form == CAIRN_I_FORM_COUNTED && node->element->traits && i < room; i++)
        crn_copy_described(node->element, to + i * view->stride, maker->context->zeros);
    return node->width || crn_view_of(maker->context, node, to, NULL, view, maker->error);
}

bool crn_make_sequence(crn_maker *maker, const crn_node *node, uint8_t *to, crn_frame *frame, uint64_t width,
                       uint64_t height, crn_view *view) {
    if (width > UINT32_MAX || height > UINT32_MAX || width * height > UINT32_MAX ||
        width * height > SIZE_MAX / 2 / node->element->size)
        return over_budget(maker);
    *view = (crn_view){
        node, NULL, NULL, (size_t)(width * height), (size_t)width, (size_t)height, node->element->size,
        false};
    if (node->width && !apply_extents(maker, node, frame, width, height))
        return false;
    if (crn_is_inline(node) || node->form == CAIRN_I_FORM_TRAILING)
        return make_inline(maker, view, to);
    if (node->form == CAIRN_I_FORM_ADAPTER)
        return make_adapted(maker, view, to);
    if (node->is_fallback)
        return make_fallback(maker, view, to, frame);
    if (!(node->stb                         ? make_stb(maker, view)
          : node->layout == CAIRN_GRID_FLAT ? make_list(maker, view, frame)
                                            : make_rows(maker, view)))
        return false;
    crn_store_pointer(to, view->first ? view->first : view->handle);
    return true;
}

bool crn_make_null_sequence(crn_maker *maker, const crn_node *node, uint8_t *to, crn_frame *frame) {
    crn_view view;
    if (node->is_fallback)
        return true;
    if (node->form < CAIRN_I_FORM_LIST || node->form == CAIRN_I_FORM_TRAILING ||
        node->form == CAIRN_I_FORM_ADAPTER)
        return crn_make_sequence(maker, node, to, frame, 0, 1, &view);
    crn_store_pointer(to, NULL);
    bool unused = false;
    if (!apply_extent(maker, node->capacity, 0, frame, &unused))
        return false;
    /* A list's count must be 0. A grid, or a list with a length from elsewhere, may simply not be there yet.
     */
    if (node->form == CAIRN_I_FORM_LIST && node->width->number.size)
        return apply_extents(maker, node, frame, 0, 1);
    return true;
}
