#include "package/live/census.h"

#include <cairn/image.h>

#include "base/hash.h"

typedef struct counted_root {
    const void *variable;
    const void *value;
} counted_root;

struct crn_census {
    crn_buffer roots;     /* counted_root */
    crn_buffer residents; /* crn_resident, by rising serial */
    crn_buffer departed;  /* crn_resident: saved once and not lately, so dead or moved elsewhere */
    size_t departed_when_pruned;
    bool is_main;
    bool is_replaced;
    crn_census *next_replaced;
    /* While it has roots, it is in a list of those whose first root is alike. */
    struct census_office *office;
    crn_census *previous_alike;
    crn_census *next_alike;
};

typedef struct census_office {
    crn_attachment attachment;
    crn_buffer list; /* crn_census * */
    crn_map by_key;
    crn_map by_first_root; /* to the address of the first such census */
    crn_census *first_replaced;
} census_office;

static census_office *office_of(const cairn_context *context) {
    return (census_office *)context->attachments[CRN_ATTACHED_CENSUSES];
}

static size_t census_count(const cairn_context *context) {
    return office_of(context) ? CRN_LENGTH(&office_of(context)->list, crn_census *) : 0;
}

static crn_census *census_at(const cairn_context *context, size_t index) {
    return CRN_ITEMS(&office_of(context)->list, crn_census *)[index];
}

static void close_office(crn_attachment *attachment, cairn_context *context) {
    census_office *office = (census_office *)attachment;
    for (size_t i = 0; i < CRN_LENGTH(&office->list, crn_census *); i++) {
        crn_census *census = CRN_ITEMS(&office->list, crn_census *)[i];
        crn_buffer_free(&census->roots);
        crn_buffer_free(&census->residents);
        crn_buffer_free(&census->departed);
        crn_release(&context->host.allocator, census);
    }
    crn_buffer_free(&office->list);
    crn_map_free(&office->by_key);
    crn_map_free(&office->by_first_root);
    crn_release(&context->host.allocator, office);
}

static bool is_main_package(const char *package) {
    return !package || strcmp(package, CAIRN_MAIN_PACKAGE) == 0;
}

static uint64_t key_of_census(const char *package, const crn_roots *roots) {
    uint64_t key = is_main_package(package) ? 0 : crn_hash(crn_span_of(package));
    for (size_t i = 0; i < crn_root_count(roots); i++)
        key = crn_hash_seeded(crn_span_of(crn_root_at(roots, i)->name), key);
    return key;
}

crn_census *crn_census_find(cairn_context *context, const char *package, const crn_roots *roots) {
    const census_office *office = office_of(context);
    const size_t index = office ? crn_map_get(&office->by_key, key_of_census(package, roots)) : CRN_ABSENT;
    return index == CRN_ABSENT ? NULL : census_at(context, index);
}

/* Room for `size` bytes in all. */
static bool reserve_in_all(crn_buffer *buffer, size_t size) {
    buffer->failed = false;
    return size <= buffer->size || crn_reserve(buffer, size - buffer->size);
}

static crn_census *add_census(cairn_context *context, const char *package, const crn_roots *roots) {
    const cairn_allocator *allocator = &context->host.allocator;
    const crn_buffer empty = {.allocator = allocator};
    census_office *office = office_of(context);
    if (!office) {
        office = crn_allocate(allocator, sizeof *office);
        if (!office)
            return NULL;
        *office =
            (census_office){{close_office}, empty, {.allocator = allocator}, {.allocator = allocator}, NULL};
        context->attachments[CRN_ATTACHED_CENSUSES] = &office->attachment;
    }
    if (!reserve_in_all(&office->list, office->list.size + sizeof(crn_census *)) ||
        !crn_map_reserve(&office->by_key, 1))
        return NULL;
    crn_census *census = crn_allocate(allocator, sizeof *census);
    if (!census)
        return NULL;
    *census = (crn_census){.roots = empty,
                           .residents = empty,
                           .departed = empty,
                           .is_main = is_main_package(package),
                           .office = office};
    crn_map_put(&office->by_key, key_of_census(package, roots), census_count(context));
    crn_put(&office->list, (const void *)&census, sizeof census);
    return census;
}

static crn_census *make_room_in_census(crn_census *census, const crn_roots *roots, size_t count) {
    const bool has_room = census && crn_map_reserve(&census->office->by_first_root, 1) &&
                          reserve_in_all(&census->roots, crn_root_count(roots) * sizeof(counted_root)) &&
                          reserve_in_all(&census->residents, count * sizeof(crn_resident));
    return has_room ? census : NULL;
}

crn_census *crn_census_reserve(cairn_context *context, const char *package, const crn_roots *roots,
                               size_t count) {
    crn_census *census = crn_census_find(context, package, roots);
    return make_room_in_census(census ? census : add_census(context, package, roots), roots, count);
}

bool crn_census_has(const crn_census *census, const void *address, uint32_t serial) {
    if (!census)
        return false;
    const crn_resident *residents = CRN_ITEMS(&census->residents, crn_resident);
    size_t low = 0;
    size_t high = CRN_LENGTH(&census->residents, crn_resident);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (residents[middle].serial == serial)
            return residents[middle].address == address;
        if (residents[middle].serial < serial)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

void crn_census_prefetch(const crn_census *census, const crn_identities *identities) {
    const size_t fewest = 128;
    const size_t most = 2048;
    const size_t count = census && identities->capacity ? CRN_LENGTH(&census->residents, crn_resident) : 0;
    for (size_t i = 0; count >= fewest && count <= most && i < count; i++) {
        const void *address = CRN_ITEMS(&census->residents, crn_resident)[i].address;
        CRN_PREFETCH(address);
        CRN_PREFETCH(crn_pointer_of((uintptr_t)address + CRN_CACHE_LINE));
        crn_identity_prefetch(identities, address);
    }
}

/* The object that the first root held, or else its variable. */
static uintptr_t first_root_of(const crn_census *census) {
    const counted_root *first = CRN_ITEMS(&census->roots, counted_root);
    return (uintptr_t)(first->value ? first->value : first->variable);
}

static crn_census *first_alike(const census_office *office, uintptr_t first_root) {
    const size_t address = crn_map_get(&office->by_first_root, first_root);
    return address == CRN_ABSENT ? NULL : crn_pointer_of(address);
}

static void drop_counted_roots(crn_census *census) {
    if (!census->roots.size)
        return;
    crn_map *lists = &census->office->by_first_root;
    if (census->next_alike)
        census->next_alike->previous_alike = census->previous_alike;
    if (census->previous_alike) {
        census->previous_alike->next_alike = census->next_alike;
    } else {
        /* The removal leaves the room that the next needs. */
        crn_map_remove(lists, first_root_of(census));
        if (census->next_alike)
            crn_map_put(lists, first_root_of(census), (uintptr_t)census->next_alike);
    }
    crn_buffer_clear(&census->roots);
}

static void join_alike(crn_census *census) {
    census->previous_alike = NULL;
    census->next_alike = first_alike(census->office, first_root_of(census));
    if (census->next_alike)
        census->next_alike->previous_alike = census;
    crn_map_remove(&census->office->by_first_root, first_root_of(census));
    crn_map_put(&census->office->by_first_root, first_root_of(census), (uintptr_t)census);
}

static counted_root counted_root_at(const crn_roots *roots, size_t index) {
    const crn_live_root *root = crn_root_at(roots, index);
    return (counted_root){root->address, root->in_place ? root->address : crn_load_pointer(root->address)};
}

static void count_roots(crn_census *census, const crn_roots *roots) {
    counted_root *counted = CRN_ITEMS(&census->roots, counted_root);
    const size_t count = crn_root_count(roots);
    const counted_root first = count ? counted_root_at(roots, 0) : (counted_root){NULL, NULL};
    const bool stays = count && census->roots.size && memcmp(counted, &first, sizeof first) == 0;
    if (!stays)
        drop_counted_roots(census);
    census->roots.size = count * sizeof *counted;
    for (size_t i = 0; i < count; i++)
        counted[i] = counted_root_at(roots, i);
    if (count && !stays)
        join_alike(census);
}

crn_resident *crn_census_restart(crn_census *census, const crn_roots *roots, size_t count) {
    count_roots(census, roots);
    census->residents.size = count * sizeof(crn_resident);
    crn_buffer_clear(&census->departed);
    census->departed_when_pruned = 0;
    return CRN_ITEMS(&census->residents, crn_resident);
}

/* Whether the context still knows the object, and has not given its address to another. */
static bool is_remembered(const crn_identities *identities, crn_resident resident) {
    return resident.address && identities->count &&
           crn_identity_slot(identities, resident.address)->serial == resident.serial;
}

/* Drops those that were forgotten or came back, each time that the list has doubled. */
static void prune_departed(crn_census *census, const crn_identities *identities) {
    const size_t count = CRN_LENGTH(&census->departed, crn_resident);
    if (count <= 2 * census->departed_when_pruned)
        return;
    crn_resident *departed = CRN_ITEMS(&census->departed, crn_resident);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (is_remembered(identities, departed[i]) &&
            !crn_census_has(census, departed[i].address, departed[i].serial))
            departed[kept++] = departed[i];
    census->departed.size = kept * sizeof *departed;
    census->departed_when_pruned = kept;
}

/* Both lists are in the order of their serials. Returns how many objects they start with in common. */
static size_t list_departed(crn_census *census, const crn_walk *walk) {
    const crn_resident *residents = CRN_ITEMS(&census->residents, crn_resident);
    const size_t resident_count = CRN_LENGTH(&census->residents, crn_resident);
    const crn_found *found = CRN_ITEMS(&walk->objects, crn_found);
    const size_t found_count = crn_walk_count(walk);
    const crn_resident *same = residents;
    const crn_found *match = found;
    for (size_t left = resident_count < found_count ? resident_count : found_count;
         left && same->serial == match->serial && same->address == match->address; left--, match++)
        same++;
    const size_t common = (size_t)(same - residents);
    for (size_t i = common, next = common; i < resident_count; i++) {
        while (next < found_count && found[next].serial < residents[i].serial)
            next++;
        if (next == found_count || found[next].address != residents[i].address)
            crn_put(&census->departed, &residents[i], sizeof residents[i]);
    }
    return common;
}

static bool has_same_variables(const crn_census *census, const crn_roots *roots) {
    for (size_t i = 0; i < CRN_LENGTH(&census->roots, counted_root); i++)
        if (CRN_ITEMS(&census->roots, counted_root)[i].variable != crn_root_at(roots, i)->address)
            return false;
    return true;
}

bool crn_census_take(const crn_walk *walk, const char *package, crn_census *found) {
    const size_t count = crn_walk_count(walk);
    crn_census *census = found ? make_room_in_census(found, walk->roots, count)
                               : crn_census_reserve(walk->visitor.context, package, walk->roots, count);
    if (!census)
        return false;
    /* Other variables may hold another game, beside which the last one lives on. */
    if (!has_same_variables(census, walk->roots))
        crn_census_restart(census, walk->roots, 0);
    census->departed.failed = false;
    const size_t common = list_departed(census, walk);
    count_roots(census, walk->roots);
    census->residents.size = count * sizeof(crn_resident);
    crn_resident *residents = CRN_ITEMS(&census->residents, crn_resident);
    for (size_t i = common; i < count; i++)
        residents[i] = (crn_resident){crn_walk_at(walk, i)->address, crn_walk_at(walk, i)->serial};
    prune_departed(census, walk->identities);
    return !census->departed.failed;
}

/* A root is replaced if the load takes the place of the object that it held. In the package that is being
 * loaded it is enough that the variable is the same, since the game may have emptied it already. */
static bool is_root_replaced(counted_root counted, bool is_same_package, const crn_roots *roots,
                             uint8_t *const *old_values) {
    for (size_t i = 0; i < crn_root_count(roots); i++) {
        if (counted.value && counted.value == old_values[i])
            return true;
        if (counted.variable == crn_root_at(roots, i)->address && (is_same_package || !counted.value))
            return true;
    }
    return false;
}

static void mark_if_replaced(crn_census *census, const crn_census *loaded, const crn_roots *roots,
                             uint8_t *const *old_values) {
    if (census->is_replaced || !census->roots.size)
        return;
    for (size_t i = 0; i < CRN_LENGTH(&census->roots, counted_root); i++)
        if (!is_root_replaced(CRN_ITEMS(&census->roots, counted_root)[i], census == loaded, roots,
                              old_values))
            return;
    census->is_replaced = true;
    census->next_replaced = census->office->first_replaced;
    census->office->first_replaced = census;
}

static void unmark_replaced(census_office *office) {
    for (; office->first_replaced; office->first_replaced = office->first_replaced->next_replaced)
        office->first_replaced->is_replaced = false;
}

void crn_census_mark_replaced(cairn_context *context, crn_census *loaded, const crn_roots *roots,
                              uint8_t *const *old_values) {
    census_office *office = office_of(context);
    if (!office)
        return;
    unmark_replaced(office);
    if (loaded)
        mark_if_replaced(loaded, loaded, roots, old_values);
    for (size_t i = 0; i < 2 * crn_root_count(roots); i++) {
        const uint8_t *first_root = i % 2 ? old_values[i / 2] : crn_root_at(roots, i / 2)->address;
        for (crn_census *census = first_alike(office, (uintptr_t)first_root); census;
             census = census->next_alike)
            mark_if_replaced(census, loaded, roots, old_values);
    }
}

static bool survives(const crn_census *census) {
    return !census->is_replaced && census->residents.size;
}

/* Clears the entries of `list` that a surviving census has too. */
static void spare_shared(crn_buffer *list, const crn_census *survivor) {
    const crn_resident *theirs = CRN_ITEMS(&survivor->residents, crn_resident);
    const uint32_t first = theirs[0].serial;
    const uint32_t last = theirs[CRN_LENGTH(&survivor->residents, crn_resident) - 1].serial;
    for (size_t i = 0; i < CRN_LENGTH(list, crn_resident); i++) {
        crn_resident *ours = &CRN_ITEMS(list, crn_resident)[i];
        if (ours->serial >= first && ours->serial <= last &&
            crn_census_has(survivor, ours->address, ours->serial))
            ours->address = NULL;
    }
}

static bool has_survivor(const cairn_context *context) {
    for (size_t i = 0; i < census_count(context); i++)
        if (survives(census_at(context, i)))
            return true;
    return false;
}

static bool is_any_remembered(const cairn_context *context, const crn_buffer *list) {
    for (size_t i = 0; i < CRN_LENGTH(list, crn_resident); i++)
        if (is_remembered(&context->identities, CRN_ITEMS(list, crn_resident)[i]))
            return true;
    return false;
}

static void forget_listed(cairn_context *context, crn_buffer *list) {
    if (!is_any_remembered(context, list))
        return;
    for (size_t i = 0; i < census_count(context); i++)
        if (survives(census_at(context, i)))
            spare_shared(list, census_at(context, i));
    for (size_t i = 0; i < CRN_LENGTH(list, crn_resident); i++)
        if (is_remembered(&context->identities, CRN_ITEMS(list, crn_resident)[i]))
            crn_identities_forget(&context->identities, CRN_ITEMS(list, crn_resident)[i].address);
}

void crn_census_forget_replaced(cairn_context *context, const crn_census *loaded) {
    census_office *office = office_of(context);
    if (!office)
        return;
    for (crn_census *census = office->first_replaced; census; census = census->next_replaced) {
        forget_listed(context, &census->residents);
        /* What left a level may be in the player's pack, which has not been saved since. */
        if (census == loaded && census->departed.size && (census->is_main || !has_survivor(context)))
            forget_listed(context, &census->departed);
        crn_buffer_clear(&census->residents);
        crn_buffer_clear(&census->departed);
        drop_counted_roots(census);
    }
    unmark_replaced(office);
}
