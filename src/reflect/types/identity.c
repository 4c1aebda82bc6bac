#include "reflect/types/identity.h"

void crn_identities_free(crn_identities *table) {
    const cairn_allocator *allocator = table->notes.allocator;
    for (size_t i = 0; i < CRN_LENGTH(&table->notes, crn_note); i++)
        crn_blob_release(CRN_ITEMS(&table->notes, crn_note)[i].origin);
    crn_release(allocator, table->slots);
    crn_buffer_free(&table->notes);
    crn_map_free(&table->note_by_address);
    *table = crn_identities_empty(allocator);
}

static size_t most_identities(size_t capacity) {
    return capacity / 8 * (capacity <= CRN_LARGEST_SPARSE_TABLE ? 3 : 5);
}

bool crn_identities_grow(crn_identities *table, size_t more) {
    crn_identities larger = *table;
    larger.capacity = 64;
    larger.shift = 58;
    for (; most_identities(larger.capacity) <= table->count + more && larger.capacity < SIZE_MAX / 4;
         larger.shift--)
        larger.capacity *= 2;
    larger.most = most_identities(larger.capacity);
    larger.slots = crn_allocate_array(table->notes.allocator, larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++) {
        if (!table->slots[i].address)
            continue;
        size_t at = crn_identity_home(&larger, table->slots[i].address);
        while (larger.slots[at].address)
            at = (at + 1) & (larger.capacity - 1);
        larger.slots[at] = table->slots[i];
    }
    crn_release(table->notes.allocator, table->slots);
    *table = larger;
    return true;
}

void crn_identities_start_walk(crn_identities *table) {
    if (++table->walk != 0)
        return;
    for (size_t i = 0; i < table->capacity; i++)
        table->slots[i].walk = 0;
    table->walk = 1;
}

void crn_identities_forget(crn_identities *table, const void *address) {
    crn_note_remove(table, address);
    if (!table->count || !crn_identity_slot(table, address)->address)
        return;
    const size_t mask = table->capacity - 1;
    size_t hole = (size_t)(crn_identity_slot(table, address) - table->slots);
    /* Later entries of the run move back, unless that would put them before their home. */
    for (size_t at = (hole + 1) & mask; table->slots[at].address; at = (at + 1) & mask) {
        if (((at - crn_identity_home(table, table->slots[at].address)) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole] = (crn_identity){0};
    table->count--;
}

crn_note *crn_note_find(const crn_identities *table, const void *address, const crn_class *type) {
    const size_t index = crn_map_get(&table->note_by_address, (uintptr_t)address);
    crn_note *note = index == CRN_ABSENT ? NULL : &CRN_ITEMS(&table->notes, crn_note)[index];
    return note && (!type || note->type == type) ? note : NULL;
}

bool crn_notes_reserve(crn_identities *table, size_t more) {
    table->notes.failed = false;
    return !more || (crn_reserve(&table->notes, more * sizeof(crn_note)) &&
                     crn_map_reserve(&table->note_by_address, more));
}

void crn_note_set_origin(crn_identities *table, crn_note *note, crn_blob *origin, uint32_t index) {
    table->origin_count = table->origin_count + (origin != NULL) - (note->origin != NULL);
    crn_blob_retain(origin);
    crn_blob_release(note->origin);
    note->origin = origin;
    note->origin_index = index;
}

crn_note *crn_note_put(crn_identities *table, const void *address, const crn_class *type) {
    crn_note *note = crn_note_find(table, address, NULL);
    if (note && note->type == type)
        return note;
    if (note)
        crn_note_set_origin(table, note, NULL, 0);
    if (!note && crn_notes_reserve(table, 1)) {
        crn_map_put(&table->note_by_address, (uintptr_t)address, CRN_LENGTH(&table->notes, crn_note));
        note = CRN_PUSH(&table->notes, crn_note);
    }
    if (note)
        *note = (crn_note){.address = address, .type = type};
    return note;
}

void crn_note_remove(crn_identities *table, const void *address) {
    crn_note *note = crn_note_find(table, address, NULL);
    if (!note)
        return;
    crn_note_set_origin(table, note, NULL, 0);
    crn_note *notes = CRN_ITEMS(&table->notes, crn_note);
    table->notes.size -= sizeof *note;
    *note = notes[CRN_LENGTH(&table->notes, crn_note)];
    crn_map_remove(&table->note_by_address, (uintptr_t)address);
    if (note->address != address)
        crn_map_put(&table->note_by_address, (uintptr_t)note->address, (size_t)(note - notes));
}
