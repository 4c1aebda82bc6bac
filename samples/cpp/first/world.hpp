// The classes as the game first shipped them.
#pragma once

#include <cairn/cairn.hpp>

#include <vector>

struct Actor {
    virtual ~Actor() = default;
    virtual int strike() = 0;

    std::string name;
    int health = 10;
    Actor *foe = nullptr;
};

class Archer : public Actor {
  public:
    int strike() override {
        return arrows-- > 0 ? 3 : 1;
    }

  private:
    CAIRN_FRIEND(Archer);
    int arrows = 5;
};

struct Ogre : Actor {
    int strike() override {
        return 2;
    }
};

struct World {
    int turn = 0;
    std::vector<std::unique_ptr<Actor>> actors;
    Actor *player = nullptr;
};

CAIRN_CLASS(Actor, name, health, foe)
CAIRN_CLASS(Archer, base(Actor), arrows)
CAIRN_CLASS(Ogre, base(Actor))
CAIRN_SUBCLASSES(Actor, Archer, Ogre)
CAIRN_CLASS(World, turn, actors, player)

inline void land_blow(World & /*world*/, Actor &striker) {
    striker.foe->health -= striker.strike();
    std::printf("%s leaves %s with %d\n", striker.name.c_str(), striker.foe->name.c_str(),
                striker.foe->health);
}

inline bool has_fallen(const Actor &actor) {
    return actor.health <= 0;
}
