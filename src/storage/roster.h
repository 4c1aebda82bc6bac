/* The modules that have joined a bus, as they were at one moment. */
#ifndef CRN_STORAGE_ROSTER_H
#define CRN_STORAGE_ROSTER_H

#include <cairn/bus.h>
#include <cairn/graph.h>

#include "base/memory.h"

typedef struct crn_module {
    char name[CAIRN_NAME_SIZE];
    cairn_subscription subscription;
    bool is_ready;
} crn_module;

/* Each module's root is at the same index, and has the module's name. */
typedef struct crn_roster {
    crn_module *modules;
    cairn_root *roots;
    size_t count;
} crn_roster;

/* Follow it with crn_roster_free whatever happens. */
bool crn_roster_take(crn_roster *roster, const cairn_bus *bus, const cairn_allocator *allocator,
                     cairn_error *error);
void crn_roster_free(crn_roster *roster, const cairn_allocator *allocator);

/* Whether there are roots, and each is a NULL pointer: no game is in progress. */
bool crn_roster_is_empty(const crn_roster *roster);
/* The same before any module is asked. One with a handler may answer with another root, so it counts as a
 * game. */
bool crn_bus_is_empty(const cairn_bus *bus);

/* Joins a module that is always ready, under the root's own name. */
cairn_subscription crn_bus_join_root(cairn_bus *bus, cairn_root root, cairn_error *error);
bool crn_bus_has(const cairn_bus *bus, cairn_subscription subscription);

/* Gives a root the name of its module, which it borrows. Fails unless it is a single root. */
bool crn_name_root(cairn_root *root, const char *module, cairn_error *error);

#endif
