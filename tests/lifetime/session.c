/* Starting a build: its defaults, its table, its data file and its rules for missing content. */
#include <stdarg.h>

#include "lifetime/game.h"
#include "support/check.h"

session now;

typedef struct block {
    struct block *next;
    struct block **link;
    max_align_t bytes[];
} block;

static void *allocate_block(void *user, size_t size) {
    block *made = malloc(sizeof *made + size);
    (void)user;
    CHECK(made);
    made->next = now.blocks;
    made->link = &now.blocks;
    if (now.blocks)
        now.blocks->link = &made->next;
    now.blocks = made;
    return made->bytes;
}

static void release_block(void *user, void *bytes) {
    block *freed = (block *)(void *)((char *)bytes - offsetof(block, bytes));
    (void)user;
    *freed->link = freed->next;
    if (freed->next)
        freed->next->link = freed->link;
    free(freed);
}

void *session_memory(size_t size) {
    return memset(allocate_block(NULL, size), 0, size);
}

char *session_text(const char *letters) {
    return memcpy(session_memory(strlen(letters) + 1), letters, strlen(letters) + 1);
}

static void give_usual_leaves(Leaf *leaves, owner_type type) {
    for (int place = 0; place < LEAVES; place++)
        if (has_property(&now.game, type, place))
            write_leaf(&leaves[place], &now.game.properties[type][place],
                       now.game.properties[type][place].usual);
}

static void make_defaults(void) {
    give_usual_leaves(now.usual_part.leaves, PART);
    for (int type = THING; type <= WORLD; type++) {
        give_usual_leaves(now.usual_bodies[type].leaves, (owner_type)type);
        for (int place = LEAVES; place < PLACES; place++)
            if (has_property(&now.game, (owner_type)type, place))
                prepare_slot(&now.usual_bodies[type].slots[place - LEAVES],
                             now.game.properties[type][place].shape);
    }
    for (int i = 0; i < name_count(&now.game, TABLE_ROWS); i++) {
        const int id = name_at(&now.game, TABLE_ROWS, i);
        now.keys[i] = spell_name(TABLE_ROWS, id, now.game.names[TABLE_ROWS][id].renamings);
        now.rows[i] = now.usual_part;
        now.rows[i].key = now.keys[i].letters;
    }
    now.existing[0] = now.existing[1] = now.usual_part;
}

typedef struct data_file {
    char letters[4096];
    size_t size;
} data_file;

static CAIRN_I_PRINTF(2, 3) void append(data_file *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    file->size +=
        (size_t)vsnprintf(file->letters + file->size, sizeof file->letters - file->size, format, arguments);
    va_end(arguments);
    CHECK(file->size < sizeof file->letters);
}

static text name_of_place(int place) {
    return spell_property(place, now.game.properties[THING][place].renamings);
}

static text name_of_kind(int id) {
    return spell_name(KINDS, id, now.game.names[KINDS][id].renamings);
}

static void write_archetype(data_file *file, int id) {
    const archetype *kind = &now.game.archetypes[id];
    append(file, "object %s type=Thing\n%s=%d\ntag=%d\n", name_of_kind(id).letters,
           name_of_place(FOUNDING_NUMBER).letters,
           kind->number + now.game.properties[THING][FOUNDING_NUMBER].bias, kind->tag);
    if (kind->tag)
        append(file, "%s=%d\n", name_of_place(kind->tag).letters, kind->arm);
    if (now.game.describes_count[THING])
        append(file, "count=%d\n", kind->count);
    for (int place = LEAVES; place < PLACES; place++) {
        if (!has_property(&now.game, THING, place) || !follows_count(now.game.properties[THING][place].shape))
            continue;
        append(file, "%s=[", name_of_place(place).letters);
        for (int i = 0; i < kind->count; i++)
            append(file, "%s%d", i ? "," : "", place == FOUNDING_LIST ? kind->items[i] : 0);
        append(file, "]\n");
    }
    append(file, "end\n");
}

static text mounted_name(int id, int renamings) {
    text result;
    (void)snprintf(result.letters, sizeof result.letters, "data:%.20s",
                   spell_name(KINDS, id, renamings).letters);
    return result;
}

static void mount_data(void) {
    data_file file = {.size = 0};
    for (int i = 0; i < name_count(&now.game, KINDS); i++)
        write_archetype(&file, name_at(&now.game, KINDS, i));
    CHECK(cairn_mount_memory(now.cairn, "data", file.letters, file.size, NULL, &error));
    for (int id = 1; id < MOST_NAMES; id++)
        if (has_name(&now.game, KINDS, id))
            now.archetypes[id] = cairn_data_find(
                now.cairn, mounted_name(id, now.game.names[KINDS][id].renamings).letters, NULL, &error);
}

static void add_rule(const char *set, const char *missing, cairn_remedy remedy, const char *replacement) {
    CHECK(cairn_if_missing(
        now.cairn,
        &(cairn_content_rule){.set = set, .name = missing, .remedy = remedy, .replacement = replacement},
        &error));
}

static void add_content_rules(void) {
    for (int id = 1; id < MOST_NAMES; id++) {
        const int renamings = now.game.names[KINDS][id].renamings;
        for (int earlier = 0; has_name(&now.game, KINDS, id) && earlier < renamings; earlier++)
            add_rule("Thing", mounted_name(id, earlier).letters, CAIRN_REMEDY_RENAME,
                     mounted_name(id, renamings).letters);
    }
    if (!now.game.has_placeholders)
        return;
    add_rule("Mood", NULL, CAIRN_REMEDY_PLACEHOLDER, spell_name(MOODS, 0, 0).letters);
    add_rule("rows", NULL, CAIRN_REMEDY_PLACEHOLDER, NULL);
    add_rule("symbols", NULL, CAIRN_REMEDY_PLACEHOLDER, NULL);
}

static void note_warning(void *user, const cairn_error *warning) {
    (void)user;
    now.has_dropped_a_number |=
        warning->code == CAIRN_ERROR_RANGE && strstr(warning->message, "not written back");
}

void begin_session(const design *game) {
    memset(&now, 0, sizeof now);
    now.game = *game;
    now.style = roll(2) ? EDITS_AND_APPENDS : roll(2) ? EDITS_AND_SHORTENS : REARRANGES;
    make_defaults();
    now.cairn = cairn_context_create(
        &(cairn_context_options){.allocator = {allocate_block, release_block, NULL}, .warn = note_warning});
    CHECK(now.cairn && cairn_register(now.cairn, CAIRN_TYPE_OF(Thing), &error));
    if (game->has_mod)
        CHECK(cairn_register(now.cairn, CAIRN_TYPE_OF(ModThing), &error));
    mount_data();
    add_content_rules();
    start_new_world();
}

void start_new_world(void) {
    now.world = session_memory(sizeof(World));
    *now.world = now.usual_bodies[WORLD];
    remember_body(now.world);
    for (int place = LEAVES; place < PLACES; place++)
        if (has_property(&now.game, WORLD, place) && now.game.properties[WORLD][place].shape == EXISTING)
            now.world->slots[place - LEAVES] = (Slot){.length = 2, .as.parts = now.existing};
    if (now.game.is_in_place && now.game.has_baseline)
        CHECK(cairn_set_baseline(now.cairn, world_root(), &error));
}

cairn_root world_root(void) {
    return now.game.is_in_place ? CAIRN_NAMED_IN_PLACE("world", World, *now.world)
                                : CAIRN_NAMED_ROOT("world", World, now.world);
}

bool load_world(cairn_buffer saved, cairn_error *failure) {
    if (!cairn_load_memory(now.cairn, saved.data, saved.size, world_root(), NULL, failure))
        return false;
    remember_body(now.world);
    for (Thing *thing = now.world->first; thing; thing = thing->next)
        remember_body(thing);
    return true;
}

void remember_body(Body *body) {
    CHECK(now.body_count < MOST_BODIES);
    now.bodies[now.body_count++] = body;
}

Thing *thing_with_id(int id) {
    Thing *thing = now.world->first;
    while (thing && thing->id != id)
        thing = thing->next;
    return thing;
}

void end_session(void) {
    for (int i = 0; i < now.body_count; i++)
        free_stb_containers(now.bodies[i], now.bodies[i]->id ? THING : WORLD);
    cairn_context_destroy(now.cairn);
    for (block *freed = now.blocks, *next; freed; freed = next) {
        next = freed->next;
        free(freed);
    }
}
