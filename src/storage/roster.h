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

bool crn_bus_has(const cairn_bus *bus, cairn_subscription subscription);

/* Gives a root the name of its module, which it borrows. Fails unless it is a single root. */
bool crn_name_root(cairn_root *root, const char *module, cairn_error *error);

#endif
