/* A mod's objects in the game's linked lists. A node's mark is a letter, and the mod's are small ones. */
#include <ctype.h>

#include "evolve/builds.h"

EVOLVE_SUITE(linked_list);

typedef struct Actor {
    struct Actor *down, *up, *foe;
    int mark;
} Actor;
typedef struct {
    Actor actor;
} Ghost;
typedef struct {
    Actor *floor[2], *carried, *boss;
    Actor cap;
} Room;

CAIRN_DECLARE(Actor);
CAIRN_TYPE(Ghost)
    CAIRN_BASE(actor, Actor)
CAIRN_END

static cairn_type type_of_actor(const void *actor) {
    return islower(((const Actor *)actor)->mark) ? CAIRN_TYPE_OF(Ghost) : CAIRN_TYPE_OF(Actor);
}

CAIRN_TYPE(Actor, .real_type = type_of_actor)
    CAIRN_WEAK(foe, Actor)
    CAIRN_REF(down, Actor)
    CAIRN_WEAK(up, Actor)
    CAIRN_PROP(mark)
CAIRN_END
CAIRN_TYPE(Room)
    CAIRN_WEAK(boss, Actor)
    CAIRN_ARRAY(floor, CAIRN_OF_REF(Actor))
    CAIRN_REF(carried, Actor)
    CAIRN_STRUCT(cap, Actor)
CAIRN_END

static cairn_context *running;
static Room *room = &(Room){.cap.mark = 0};
static Actor *loose;

static Actor *chain_of(const char *marks) {
    static Actor actors[32];
    static size_t used;
    Actor *first = NULL;
    for (Actor **link = &first; *marks; link = &(*link)->down) {
        *link = &actors[used++];
        (*link)->mark = (unsigned char)*marks++;
    }
    return first;
}

static const char *marks_from(const Actor *actor) {
    static char marks[32];
    size_t count = 0;
    for (; actor && actor->mark && count < sizeof marks - 1; actor = actor->down)
        marks[count++] = (char)actor->mark;
    marks[count] = '\0';
    return marks;
}

static void restart(bool has_mod) {
    const cairn_root roots[] = {CAIRN_ROOT(Room, room), CAIRN_ROOT(Actor, loose)};
    if (!running) {
        running = new_build(NULL);
        ASSERT_OK(cairn_register(running, CAIRN_TYPE_OF(Ghost), &error));
    }
    const cairn_buffer saved = save_as(CAIRN_FORMAT_BINARY, running, cairn_roots(roots, 2));
    running = new_build(NULL);
    ASSERT_OK(!has_mod || cairn_register(running, CAIRN_TYPE_OF(Ghost), &error));
    ASSERT_OK(load_saved(running, saved, cairn_roots(roots, 2), &reporting));
}

Test(linked_list, it_closes_up_over_the_mods_objects_and_opens_again) {
    room->carried = chain_of("abAcBd");
    loose = chain_of("eC");
    restart(false);
    cr_assert_str_eq(marks_from(room->carried), "AB");
    cr_assert_str_eq(marks_from(loose), "C");
    cr_assert(strstr(report, "unknown Ghost.") && warning_count);
    restart(false);
    restart(true);
    cr_assert_str_eq(marks_from(room->carried), "abAcBd");
    cr_assert_str_eq(marks_from(loose), "eC");
}

Test(linked_list, the_mods_objects_stay_in_their_list_when_a_neighbour_leaves_it) {
    room->floor[0] = chain_of("AaBb");
    room->floor[1] = chain_of("c");
    restart(false);
    room->carried = room->floor[0]->down;
    room->floor[0]->down = chain_of("N");
    room->floor[1] = chain_of("M");
    restart(true);
    cr_assert_str_eq(marks_from(room->floor[0]), "AabN");
    cr_assert_str_eq(marks_from(room->floor[1]), "cM");
    cr_assert_str_eq(marks_from(room->carried), "B");
}

Test(linked_list, a_pointer_that_is_no_link_is_null_and_not_a_neighbour) {
    room->boss = room->carried = chain_of("aAB");
    room->carried->foe = room->carried->down->down;
    room->carried->down->foe = room->carried;
    restart(false);
    cr_assert(!room->boss && !room->carried->foe);
    restart(true);
    cr_assert(room->boss == room->carried && room->carried->down->foe == room->boss);
}

static void link_after(Actor *before, Actor *actor) {
    *actor = (Actor){.down = before->down, .up = before, .mark = actor->mark};
    before->down = before->down->up = actor;
}

static void assert_ring(const char *marks) {
    cr_assert_str_eq(marks_from(room->cap.down), marks);
    const Actor *actor = &room->cap;
    for (size_t i = 0; i <= strlen(marks); i++, actor = actor->down)
        cr_assert_eq(actor->down->up, actor);
    cr_assert_eq(actor, &room->cap);
}

Test(linked_list, a_ring_with_a_sentinel_stays_whole_both_ways) {
    room->cap.down = room->cap.up = &room->cap;
    for (const char *mark = "aAbBc"; *mark; mark++)
        link_after(room->cap.up, chain_of((char[]){*mark, '\0'}));
    restart(false);
    assert_ring("AB");
    room->cap.down = room->cap.down->down;
    room->cap.down->up = &room->cap;
    link_after(room->cap.up, chain_of("N"));
    restart(true);
    assert_ring("abBcN");
}
