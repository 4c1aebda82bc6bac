// cereal tuned for a level: no tracked pointers, each item inside its owner, and indices for targets.
#include <cereal/archives/binary.hpp>
#include <cstdlib>
#include <memory>

#include "level/level.h"
#include "streams.hpp"

namespace {

using Output = cereal::BinaryOutputArchive;
using Input = cereal::BinaryInputArchive;

#define ARCHIVE_MEMBER(type, name) archive(object.name);

void archive_text(Output &archive, const char *text) {
    const auto size = static_cast<uint32_t>(strlen(text) + 1);
    archive(size, cereal::binary_data(text, size));
}

void archive_text(Input &archive, char *&text) {
    uint32_t size = 0;
    archive(size);
    text = peer::allocate_array<char>(size);
    archive.loadBinary(text, size);
}

template <class Archive> void archive_item(Archive &archive, Item &object) {
    archive_text(archive, object.name);
    archive(object.kind);
    ITEM_NUMBERS(ARCHIVE_MEMBER)
}

template <class Archive> void archive_creature(Archive &archive, Creature &object) {
    archive_text(archive, object.name);
    CREATURE_NUMBERS(ARCHIVE_MEMBER)
    archive(object.state, object.pos.x, object.pos.y, object.item_count);
}

size_t tile_count(const Level &level) {
    return static_cast<size_t>(level.width) * static_cast<size_t>(level.height);
}

class TunedLevel {
  public:
    explicit TunedLevel(const void *game)
        : level(static_cast<const Level *>(game)), targets(index_targets(level), std::free) {
    }

    void save(std::ostream &stream) const {
        Output archive(stream);
        archive_text(archive, level->name);
        archive(level->width, level->height, level->depth, level->creature_count);
        archive(cereal::binary_data(level->tiles, tile_count(*level) * sizeof(Tile)));
        for (int32_t c = 0; c < level->creature_count; c++) {
            Creature &creature = *level->creatures[c];
            archive_creature(archive, creature);
            archive(targets.get()[c]);
            for (int32_t i = 0; i < creature.item_count; i++)
                archive_item(archive, *creature.items[i]);
        }
    }

    static void *load(std::istream &stream) {
        Input archive(stream);
        auto *made = peer::allocate_array<Level>(1);
        archive_text(archive, made->name);
        archive(made->width, made->height, made->depth, made->creature_count);
        made->tiles = peer::allocate_array<Tile>(tile_count(*made));
        archive(cereal::binary_data(made->tiles, tile_count(*made) * sizeof(Tile)));
        made->creatures = peer::allocate_array<Creature *>(static_cast<size_t>(made->creature_count));
        for (int32_t c = 0; c < made->creature_count; c++)
            made->creatures[c] = peer::allocate_array<Creature>(1);
        for (int32_t c = 0; c < made->creature_count; c++)
            load_creature(archive, made, made->creatures[c]);
        return made;
    }

  private:
    static void load_creature(Input &archive, Level *made, Creature *creature) {
        int32_t target = 0;
        archive_creature(archive, *creature);
        archive(target);
        const auto count = static_cast<size_t>(creature->item_count);
        creature->level = made;
        creature->target = target < 0 ? nullptr : made->creatures[target];
        creature->items = count ? peer::allocate_array<Item *>(count) : nullptr;
        for (size_t i = 0; i < count; i++) {
            Item *item = creature->items[i] = peer::allocate_array<Item>(1);
            archive_item(archive, *item);
            item->owner = creature;
        }
    }

    const Level *level;
    // Stands in for the index that such a game would keep in each creature.
    std::unique_ptr<int32_t, void (*)(void *)> targets;
};

constexpr Engine tuned = peer::OverStructs<TunedLevel>::engine("cereal tuned");

} // namespace

BENCH_PEER("level", tuned)
