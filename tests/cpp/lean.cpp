// Built with no exceptions and no RTTI, as many games are.
#include <cairn/cairn.hpp>

#include <vector>

struct Actor {
    virtual ~Actor() = default;
    virtual cairn_type type() const;
    std::string name;
};

struct Archer : Actor {
    cairn_type type() const override;
    int arrows = 20;
};

struct World {
    std::string title;
    std::vector<std::unique_ptr<Actor>> actors;
    Actor *player = nullptr;
};

CAIRN_CLASS(World, title, actors, player)
CAIRN_CLASS(Actor, name, with(.real_type<&Actor::type>()))
CAIRN_CLASS(Archer, base(Actor), arrows)
CAIRN_SUBCLASSES(Actor, Archer)

cairn_type Actor::type() const {
    return cairn::type_of<Actor>();
}

cairn_type Archer::type() const {
    return cairn::type_of<Archer>();
}

int main() {
    World world;
    auto archer = std::make_unique<Archer>();
    archer->arrows = 3;
    world.player = world.actors.emplace_back(std::move(archer)).get();

    cairn::context cairn;
    auto saved = cairn.save_memory(world);
    World loaded;
    const cairn::result result = saved ? cairn.load_memory(saved.value.bytes(), loaded) : saved;
    if (!result) {
        std::puts(result.message());
        return 1;
    }
    const bool is_archer =
        loaded.player == loaded.actors[0].get() && loaded.player->type() == cairn::type_of<Archer>();
    return is_archer && static_cast<Archer *>(loaded.player)->arrows == 3 ? 0 : 1;
}
