/* What happens in a turn. */
#include "save.h"

#include <string.h>

enum {
    MAX_POTIONS = 5,
    TURNS_TO_HEAL = 8,
    TURNS_TO_WANDERER = 60
};

/* Saves and the console can hold any number, so sums stop at the ends of their range. */
static int32_t clamp(int64_t value, int32_t least, int32_t most) {
    return value < least ? least : value > most ? most : (int32_t)value;
}

/* ---- Items ---- */

static Item *best_item(const Creature *creature, ItemKind kind) {
    Item *best = NULL;
    for (ptrdiff_t i = 0; i < arrlen(creature->items); i++)
        if (creature->items[i]->kind == kind && (!best || creature->items[i]->power > best->power))
            best = creature->items[i];
    return best;
}

int32_t power_of(const Creature *creature, ItemKind kind) {
    const Item *item = best_item(creature, kind);
    return item ? item->power : 0;
}

int count_potions(const Creature *creature) {
    int potions = 0;
    for (ptrdiff_t i = 0; i < arrlen(creature->items); i++)
        potions += creature->items[i]->kind == POTION;
    return potions;
}

bool is_worth_taking(const Creature *creature, const Item *item) {
    if (item->kind == POTION)
        return count_potions(creature) < MAX_POTIONS;
    return item->kind == TREASURE || item->power > power_of(creature, item->kind);
}

static void remove_item(Item **items, const Item *item) {
    for (size_t i = arrlenu(items); i-- > 0;)
        if (items[i] == item)
            arrdel(items, i);
}

static void drop(Level *level, Creature *creature, Item *item) {
    remove_item(creature->items, item);
    item->at = creature->at;
    arrput(level->items, item);
}

/* cairn_free also makes the context forget the object, whose address the next one may get. */
static void free_item(Game *game, Item *item) {
    cairn_free(game->cairn, CAIRN_ROOT(Item, item), NULL);
}

static void take(Game *game, Item *item) {
    Creature *player = game->player;
    remove_item(game->world.level->items, item);
    write_journal(game, "You pick up %s.", item->name);
    game->journal.finds++;
    if (item->kind == TREASURE) {
        player->gold = clamp((int64_t)player->gold + item->power, 0, INT32_MAX);
        free_item(game, item);
        return;
    }
    Item *worse = item->kind == POTION ? NULL : best_item(player, item->kind);
    if (worse)
        drop(game->world.level, player, worse);
    item->at = (Point){0, 0};
    arrput(player->items, item);
}

static void heal(Creature *creature, int32_t amount) {
    if (creature->hp < creature->max_hp)
        creature->hp = clamp((int64_t)creature->hp + amount, 0, creature->max_hp);
}

bool drink(Game *game) {
    Item *potion = best_item(game->player, POTION);
    if (!potion)
        return false;
    heal(game->player, potion->power);
    write_journal(game, "You drink %s.", potion->name);
    remove_item(game->player->items, potion);
    free_item(game, potion);
    return true;
}

/* ---- Fighting ---- */

static int32_t strike(Game *game, Creature *attacker, Creature *victim) {
    const int32_t force = clamp((int64_t)attacker->attack + power_of(attacker, WEAPON), 1, INT32_MAX);
    const int32_t damage = clamp((int64_t)1 + roll(game, force) - power_of(victim, ARMOUR), 0, INT32_MAX);
    victim->hp = clamp((int64_t)victim->hp - damage, 0, INT32_MAX);
    attacker->target = victim;
    victim->target = attacker;
    return damage;
}

/* Afterwards nothing on the level points at the creature. */
static void remove_creature(Level *level, const Creature *creature) {
    for (size_t i = arrlenu(level->creatures); i-- > 0;) {
        if (level->creatures[i]->target == creature)
            level->creatures[i]->target = NULL;
        if (level->creatures[i] == creature)
            arrdel(level->creatures, i);
    }
}

static void attack(Game *game, Creature *victim) {
    const int32_t damage = strike(game, game->player, victim);
    if (victim->hp > 0) {
        write_journal(game, damage ? "You hit the %s for %d." : "You miss the %s.", victim->name,
                      (int)damage);
        return;
    }
    write_journal(game, "You kill the %s.", victim->name);
    game->journal.kills++;
    game->player->gold = clamp((int64_t)game->player->gold + victim->gold, 0, INT32_MAX);
    while (arrlen(victim->items) > 0)
        drop(game->world.level, victim, arrlast(victim->items));
    remove_creature(game->world.level, victim);
    cairn_free(game->cairn, CAIRN_ROOT(Creature, victim), NULL);
}

/* ---- Moving ---- */

bool walk(Game *game, Point direction) {
    Level *level = game->world.level;
    const Point to = step(game->player->at, direction);
    Creature *other = creature_at(level, to);
    if (other && other != game->player) {
        attack(game, other);
        return true;
    }
    if (!is_open(level, to))
        return false;
    game->player->at = to;
    for (ptrdiff_t i = arrlen(level->items); i-- > 0;)
        if (distance(level->items[i]->at, to) == 0 && is_worth_taking(game->player, level->items[i]))
            take(game, level->items[i]);
    return true;
}

/* The player, and the enemies at the player's heels. The caller frees the array. */
static Creature **gather_party(const Game *game) {
    Creature **party = NULL;
    arrput(party, game->player);
    for (ptrdiff_t i = 0; i < arrlen(game->world.level->creatures); i++) {
        Creature *creature = game->world.level->creatures[i];
        if (creature->target == game->player && distance(creature->at, game->player->at) == 1)
            arrput(party, creature);
    }
    return party;
}

/* The new level is loaded before the old one goes, so after a failure everyone is where they were. */
static bool travel(Game *game, cairn_link link, cairn_error *error) {
    Level *next = load_level(game, link.package, error);
    const Stairs *arrival =
        next ? cairn_find(game->cairn, CAIRN_ROOT(Level, next), link.object, CAIRN_TYPE_OF(Stairs), error)
             : NULL;
    if (!arrival) {
        free_level(game, next);
        return false;
    }
    Creature **party = gather_party(game);
    for (ptrdiff_t i = 0; i < arrlen(party); i++) {
        remove_creature(game->world.level, party[i]);
        party[i]->target = NULL;
    }
    const bool left = unload_level(game, game->world.level, error);
    if (left) {
        game->world.level = next;
        drop_package(game, link.package);
    } else {
        free_level(game, next);
    }
    for (ptrdiff_t i = 0; i < arrlen(party); i++) {
        if (left)
            party[i]->at = free_spot_near(next, arrival->at);
        arrput(game->world.level->creatures, party[i]);
    }
    arrfree(party);
    return left;
}

bool take_stairs(Game *game) {
    const Level *level = game->world.level;
    const bool down = level->down && distance(level->down->at, game->player->at) == 0;
    if (!down && !(level->up && distance(level->up->at, game->player->at) == 0))
        return false;
    cairn_error error;
    if (!travel(game, down ? level->down->to : level->up->to, &error)) {
        game->failed = true;
        game->notify(game, true, error.message);
        return false;
    }
    ++*(down ? &game->journal.descents : &game->journal.ascents);
    write_journal(game, "You climb %s. %s.", down ? "down" : "up", game->world.level->floor->name);
    return true;
}

/* ---- Everyone else ---- */

static int squared_distance(Point a, Point b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static void act(Game *game, Creature *creature) {
    const Level *level = game->world.level;
    Creature *player = game->player;
    if (distance(creature->at, player->at) <= 1) {
        const int32_t damage = strike(game, creature, player);
        write_journal(game, damage ? "The %s hits you for %d." : "The %s misses.", creature->name,
                      (int)damage);
        return;
    }
    if (can_see(level, creature->at, player->at))
        creature->target = player;
    else if (roll(game, 10) == 0)
        creature->target = NULL;
    const Point goal =
        creature->target ? creature->target->at : step(creature->at, directions[roll(game, 8)]);
    Point best = creature->at;
    for (int i = 0; i < 8; i++) {
        const Point to = step(creature->at, directions[i]);
        if (squared_distance(to, goal) < squared_distance(best, goal) && is_open(level, to) &&
            !creature_at(level, to))
            best = to;
    }
    creature->at = best;
}

static bool let_time_pass(Game *game, cairn_error *error) {
    Level *level = game->world.level;
    for (ptrdiff_t i = 0; i < arrlen(level->creatures); i++) {
        Creature *creature = level->creatures[i];
        if (creature == game->player)
            continue;
        for (creature->energy += creature->speed; creature->energy >= ACTION_COST;
             creature->energy -= ACTION_COST)
            act(game, creature);
    }
    game->world.turn++;
    if (game->player->hp <= 0) {
        write_journal(game, "You die with %d gold. Someone else will have to try.", (int)game->player->gold);
        game->journal.deaths++;
        return begin_life(game, error);
    }
    if (game->world.turn % TURNS_TO_HEAL == 0)
        heal(game->player, 1);
    if (game->world.turn % TURNS_TO_WANDERER == 0 && arrlen(level->creatures) <= level->floor->creature_count)
        add_wanderer(game, level);
    look_around(level, game->player->at);
    return true;
}

bool end_turn(Game *game, cairn_error *error) {
    return let_time_pass(game, error) && remember_turn(game, error);
}
