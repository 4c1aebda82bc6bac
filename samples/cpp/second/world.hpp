// The classes after a patch: health is now `hp`, in tenths, Ogre is Troll, and the world has weather and a
// tally.
#pragma once

#include <cairn/cairn.hpp>

#include <map>
#include <vector>

struct Actor {
    virtual ~Actor() = default;
    virtual int strike() = 0;

    std::string name;
    int hp = 100;
    Actor *foe = nullptr;
};

class Archer : public Actor {
  public:
    int strike() override {
        return arrows-- > 0 ? 30 : 10;
    }

  private:
    CAIRN_FRIEND(Archer);
    int arrows = 5;
};

struct Troll : Actor {
    int strike() override {
        return 20 + rage++;
    }

    int rage = 5;
};

using Ogre = Troll;

enum class Weather {
    clear,
    fog
};

struct World {
    int turn = 0;
    std::vector<std::unique_ptr<Actor>> actors;
    Actor *player = nullptr;
    Weather weather = Weather::fog;
    std::map<std::string, int> blows;
};

inline bool health_in_tenths(cairn_migration *actor, cairn_error * /*error*/) {
    int64_t health = 0;
    if (cairn_migration_get_integer(actor, "hp", &health))
        cairn_migration_set_integer(actor, "hp", health * 10);
    return true;
}

CAIRN_CLASS(Actor, name, (hp, .was("health")), foe, with(.version(1).migration<health_in_tenths>(0)))
CAIRN_CLASS(Archer, base(Actor), arrows)
CAIRN_CLASS(Troll, base(Actor), rage, with(.was("Ogre")))
CAIRN_SUBCLASSES(Actor, Archer, Troll)
CAIRN_ENUM_CLASS(Weather, clear, fog)
CAIRN_CLASS(World, turn, actors, player, weather, blows)

inline void land_blow(World &world, Actor &striker) {
    const int damage = striker.strike();
    striker.foe->hp -= world.weather == Weather::fog ? damage / 2 : damage;
    world.blows[striker.name]++;
    std::printf("%s leaves %s with %.1f\n", striker.name.c_str(), striker.foe->name.c_str(),
                striker.foe->hp / 10.0);
}

inline bool has_fallen(const Actor &actor) {
    return actor.hp <= 0;
}
