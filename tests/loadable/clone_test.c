/* Neither making nor freeing a clone touches the game's tables. */
#include <stdlib.h>

#include "support/support.h"

TestSuite(clone, .timeout = TEST_TIMEOUT);

typedef struct Guard {
    int hp;
} Guard;

typedef struct Room {
    const char *name;
    int light;
    char *sign;
    Guard *watcher, *keeper;
} Room;

static Room rooms[] = {{.name = "hall", .light = 1}, {.name = "vault"}};
CAIRN_TABLE(rooms, Room, rooms, 2, name)

typedef struct Castle {
    Guard *captain;
    Room *here;
} Castle;

CAIRN_TYPE(Guard)
    CAIRN_PROP(hp)
CAIRN_END

CAIRN_TYPE(Room)
    CAIRN_PROP(light)
    CAIRN_PROP(sign)
    CAIRN_WEAK(watcher, Guard)
    CAIRN_REF(keeper, Guard)
CAIRN_END

CAIRN_TYPE(Castle)
    CAIRN_REF(captain, Guard)
    CAIRN_REF(here, Room)
    CAIRN_TABLE_STATE(rooms, rooms, Room)
CAIRN_END

Test(clone, the_tables_stay_the_originals) {
    counting_heap heap = {0};
    cairn_context *context =
        cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
    Castle castle = {cairn_new(context, CAIRN_TYPE_OF(Guard), &error), &rooms[1]};
    Castle *snapshot = NULL;
    Castle in_place = {0};
    const cairn_allocator allocator = counting_allocator(&heap);
    rooms[0].watcher = castle.captain;
    rooms[1].keeper = cairn_new(context, CAIRN_TYPE_OF(Guard), &error);
    rooms[1].sign =
        memcpy(allocator.allocate(allocator.user, sizeof "keep out"), "keep out", sizeof "keep out");
    rooms[1].keeper->hp = 7;
    const Room before[] = {rooms[0], rooms[1]};

    ASSERT_OK(cairn_clone(context, CAIRN_IN_PLACE(Castle, castle), CAIRN_ROOT(Castle, snapshot), &error));
    ASSERT_OK(cairn_clone(context, CAIRN_ROOT(Castle, snapshot), CAIRN_IN_PLACE(Castle, in_place), &error));
    cr_assert(snapshot->captain != castle.captain && snapshot->here == &rooms[1] &&
              in_place.here == &rooms[1]);
    ASSERT_OK(cairn_free(context, CAIRN_ROOTS(CAIRN_ROOT(Castle, snapshot), CAIRN_IN_PLACE(Castle, in_place)),
                         &error));
    cr_assert(rooms[0].light == 1 && rooms[0].watcher == before[0].watcher);
    cr_assert(rooms[1].sign == before[1].sign && rooms[1].keeper == before[1].keeper &&
              rooms[1].keeper->hp == 7);
    cr_assert_str_eq(rooms[1].sign, "keep out");

    ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Castle, castle), &error));
    cr_assert(!rooms[1].sign && !rooms[1].keeper);
    cairn_context_destroy(context);
    cr_assert_eq(heap.live, 0);
}
