// cereal tuned for the pool: no tracked pointers, gear inside its bearer, and indices for all else.
#include <cereal/archives/binary.hpp>

#include "pool/pool.h"
#include "streams.hpp"

namespace {

using Output = cereal::BinaryOutputArchive;
using Input = cereal::BinaryInputArchive;

#define ARCHIVE_MEMBER(name) archive(object.name);

// One code serves both directions, as it does in a program that uses cereal.
template <class Archive> class Mapping {
  public:
    Mapping(Archive &through, const Battle &within) : archive(through), battle(within) {
    }

    void slot(Fighter *&fighter) {
        int32_t index = loads ? NO_SLOT : slot_of(&battle, fighter);
        archive(index);
        if constexpr (loads)
            fighter = fighter_in(&battle, index);
    }

    void fighter(Fighter &object) {
        if constexpr (loads)
            object = usual_fighter;
        archive(object.alive, object.reuses);
        if (!object.alive)
            return;
        FIGHTER_VALUES(ARCHIVE_MEMBER)
        text(object.title);
        key(object.race, races);
        slot(object.foe);
        slot(object.captain);
        for (Gear **link = &object.gear; next_gear(object, *link); link = &(*link)->below)
            gear(**link);
    }

  private:
    static constexpr bool loads = std::is_same_v<Archive, Input>;

    void text(char *letters) {
        auto length = static_cast<uint8_t>(loads ? 0 : strlen(letters));
        archive(length);
        if (length)
            archive(cereal::binary_data(letters, length));
    }

    void key(const TableEntry *&entry, const TableEntry *table) {
        auto index = static_cast<int32_t>(loads ? 0 : entry - table);
        archive(index);
        if constexpr (loads)
            entry = table + index;
    }

    bool next_gear(Fighter &bearer, Gear *&next) {
        uint8_t mark = NO_MORE_GEAR;
        if (next)
            mark = next == bearer.in_hand ? GEAR_IN_HAND : CARRIED_GEAR;
        archive(mark);
        if (loads && mark != NO_MORE_GEAR) {
            next = peer::allocate_array<Gear>(1);
            *next = usual_gear;
            if (mark == GEAR_IN_HAND)
                bearer.in_hand = next;
        }
        return next != nullptr;
    }

    void gear(Gear &object) {
        GEAR_VALUES(ARCHIVE_MEMBER, &object)
        text(object.engraving);
        key(object.design, designs);
        slot(object.bearer);
    }

    Archive &archive;
    const Battle &battle;
};

template <class Archive> void archive_slots(Archive &archive, Battle &battle) {
    Mapping<Archive> mapping(archive, battle);
    mapping.slot(battle.hero);
    for (int32_t i = 0; i < battle.slot_count; i++)
        mapping.fighter(battle.slots[i]);
}

class TunedBattle {
  public:
    explicit TunedBattle(const void *game) : battle(*static_cast<const Battle *>(game)) {
    }

    void save(std::ostream &stream) {
        Output archive(stream);
        archive(battle.tick, battle.slot_count);
        archive_slots(archive, battle);
    }

    static void *load(std::istream &stream) {
        Input archive(stream);
        auto *made = peer::allocate_array<Battle>(1);
        archive(made->tick, made->slot_count);
        made->slots = peer::allocate_array<Fighter>(static_cast<size_t>(made->slot_count));
        archive_slots(archive, *made);
        return made;
    }

  private:
    Battle battle;
};

constexpr Engine tuned = peer::OverStructs<TunedBattle>::engine("cereal tuned");

} // namespace

BENCH_PEER("pool", tuned)
