/* What the tests with their own main() share. */
#ifndef TESTS_STORAGE_PLAIN_H
#define TESTS_STORAGE_PLAIN_H

#include "game.h"
#include "support/check.h"

static inline void delete_all_slots(cairn_storage *storage) {
    cairn_slot_list list;
    CHECK(cairn_storage_list(storage, &list, &error));
    for (size_t i = 0; i < list.count; i++)
        CHECK(cairn_storage_delete(storage, list.slots[i]->name, &error));
    cairn_slot_list_free(&list);
}

#endif
