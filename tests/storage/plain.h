/* What the tests with their own main() share. */
#ifndef TESTS_STORAGE_PLAIN_H
#define TESTS_STORAGE_PLAIN_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "game.h"

static cairn_error error;

static inline void check(bool holds, const char *condition, const char *file, int line) {
    if (holds)
        return;
    (void)fprintf(stderr, "%s:%d: %s does not hold (last error: %s)\n", file, line, condition, error.message);
    exit(1);
}

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static inline void delete_all_slots(cairn_storage *storage) {
    cairn_slot_list list;
    CHECK(cairn_storage_list(storage, &list, &error));
    for (size_t i = 0; i < list.count; i++)
        CHECK(cairn_storage_delete(storage, list.slots[i]->name, &error));
    cairn_slot_list_free(&list);
}

#endif
