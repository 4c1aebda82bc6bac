// A duel that goes on by one turn each time that it is run. It is built once for each world.hpp.
#include "world.hpp"

static void start_duel(World &world) {
    world = World();
    world.player = world.actors.emplace_back(std::make_unique<Archer>()).get();
    Actor *enemy = world.actors.emplace_back(std::make_unique<Ogre>()).get();
    world.player->name = "Wren";
    world.player->foe = enemy;
    enemy->name = "Grum";
    enemy->foe = world.player;
}

static bool is_over(const World &world) {
    return !world.player || !world.player->foe || has_fallen(*world.player) || has_fallen(*world.player->foe);
}

static void play_turn(World &world) {
    if (is_over(world))
        start_duel(world);
    std::printf("Turn %d\n", ++world.turn);
    for (const auto &actor : world.actors)
        if (actor && actor->foe && !has_fallen(*actor))
            land_blow(world, *actor);
}

static int report(const cairn::result &result) {
    if (!result)
        (void)std::fprintf(stderr, "%s\n", result.message());
    return result ? 0 : 1;
}

int main() {
    World world;
    const cairn::context cairn;
    cairn_storage_options options{};
    options.save_path = "saves";
    const cairn::storage slots(cairn, cairn::root("world", world), options);

    if (slots.has("duel"))
        if (const cairn::result loaded = slots.load("duel"); !loaded)
            return report(loaded);
    play_turn(world);
    return report(slots.save("duel"));
}
