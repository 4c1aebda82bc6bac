// The workload as a C++ game would hold it, and the parts of an engine that cereal and Boost share. `Library`
// gives the pointer types, as each one's documentation recommends, and does the saving and loading.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <istream>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "level/level.h"
#include "streams.hpp"

namespace peer {

template <class Pointers> struct Creature;
template <class Pointers> struct Level;

// The initializers are the workload's defaults, which level.c has for the C structs.
template <class Pointers> struct Item {
    std::string name = "item";
    int32_t kind = 0, count = 1, value = 0, charges = 0;
    float weight = 1, durability = 1;
    typename Pointers::template Weak<Creature<Pointers>> owner;
};

template <class Pointers> struct Creature {
    std::string name = "goblin";
    int32_t hp = 10, max_hp = 10, rank = 1, xp = 0, strength = 5, dexterity = 5, sight = 8;
    uint32_t flags = 0;
    float speed = 1, evasion = 0.05F;
    int32_t state = 0, x = 0, y = 0;
    typename Pointers::template Weak<Level<Pointers>> level;
    typename Pointers::template Weak<Creature> target;
    std::vector<typename Pointers::template Strong<Item<Pointers>>> items;
};

template <class Pointers> struct Level {
    std::string name;
    int32_t width, height, depth;
    std::vector<Tile> tiles;
    std::vector<typename Pointers::template Strong<Creature<Pointers>>> creatures;
};

// The pointers of cereal, and so of Cairn's C++ header.
struct Shared {
    template <class T> using Strong = std::shared_ptr<T>;
    template <class T> using Weak = std::weak_ptr<T>;
    template <class T> static Strong<T> make() {
        return std::make_shared<T>();
    }
    template <class T> static T *get(const Weak<T> &pointer) {
        return pointer.lock().get();
    }
    template <class T> static void destroy(Strong<T> &level) {
        level.reset();
    }
};

#define COPY_MEMBER(type, name) to->name = from->name;

template <class To, class From> void copy_item(To &to, const From &from) {
    COPY_MEMBER(int32_t, kind)
    ITEM_NUMBERS(COPY_MEMBER)
}

template <class To, class From> void copy_creature(To &to, const From &from) {
    COPY_MEMBER(int32_t, state)
    CREATURE_NUMBERS(COPY_MEMBER)
}

template <class Library> struct Adapter {
    using Pointers = typename Library::Pointers;
    using Root = typename Pointers::template Strong<Level<Pointers>>;
    Root level;
    Sink sink;

    static void *start(const Workload * /*workload*/, const void *game) {
        const auto *source = static_cast<const ::Level *>(game);
        auto *self = new Adapter{Pointers::template make<Level<Pointers>>(), {}};
        *self->level = {source->name,
                        source->width,
                        source->height,
                        source->depth,
                        {source->tiles, source->tiles + source->width * source->height},
                        {}};
        for (int32_t c = 0; c < source->creature_count; c++) {
            const ::Creature *from = source->creatures[c];
            auto creature =
                self->level->creatures.emplace_back(Pointers::template make<Creature<Pointers>>());
            copy_creature(creature, from);
            creature->name = from->name;
            creature->x = from->pos.x;
            creature->y = from->pos.y;
            creature->level = self->level;
        }
        // Items are allocated in the order of their addresses in the source, so that every engine's lie
        // equally scattered.
        std::vector<std::pair<const ::Item *, std::pair<size_t, size_t>>> items;
        int32_t *targets = index_targets(source);
        auto &creatures = self->level->creatures;
        for (size_t c = 0; c < creatures.size(); c++) {
            if (targets[c] >= 0)
                creatures[c]->target = creatures[static_cast<size_t>(targets[c])];
            creatures[c]->items.resize(static_cast<size_t>(source->creatures[c]->item_count));
            for (size_t i = 0; i < creatures[c]->items.size(); i++)
                items.push_back({source->creatures[c]->items[i], {c, i}});
        }
        std::free(targets);
        std::sort(items.begin(), items.end());
        for (const auto &[from, place] : items) {
            auto item = creatures[place.first]->items[place.second] =
                Pointers::template make<Item<Pointers>>();
            copy_item(item, from);
            item->name = from->name;
            item->owner = creatures[place.first];
        }
        return self;
    }

    static size_t save(void *state) {
        auto *self = static_cast<Adapter *>(state);
        self->sink.clear();
        std::ostream stream(&self->sink);
        Library::save(stream, self->level);
        return self->sink.size();
    }

    static void *load(void *state) {
        Source source(static_cast<Adapter *>(state)->sink);
        std::istream stream(&source);
        auto *loaded = new Root();
        Library::load(stream, *loaded);
        return loaded;
    }

    // Views the level through the C structs, which borrow its strings and tiles.
    static uint64_t digest(const void *loaded) {
        Level<Pointers> &from = **static_cast<const Root *>(loaded);
        const size_t count = from.creatures.size();
        std::vector<::Creature> creatures(count), targets(count);
        std::vector<::Creature *> creature_list(count);
        std::vector<std::vector<::Item>> items(count);
        std::vector<std::vector<::Item *>> item_lists(count);
        ::Level view{
            from.name.data(),  from.width,          from.height, from.depth, static_cast<int32_t>(count),
            from.tiles.data(), creature_list.data()};
        for (size_t c = 0; c < count; c++) {
            const auto &creature = from.creatures[c];
            ::Creature *to = creature_list[c] = &creatures[c];
            copy_creature(to, creature);
            to->name = creature->name.data();
            to->pos = {creature->x, creature->y};
            to->level = Pointers::get(creature->level) == &from ? &view : nullptr;
            if (const auto *target = Pointers::get(creature->target))
                (to->target = &targets[c])->pos = {target->x, target->y};
            items[c].resize(creature->items.size());
            for (size_t i = 0; i < items[c].size(); i++) {
                ::Item *item = item_lists[c].emplace_back(&items[c][i]);
                copy_item(item, creature->items[i]);
                item->name = creature->items[i]->name.data();
                item->owner = Pointers::get(creature->items[i]->owner) == &*creature ? to : nullptr;
            }
            to->items = item_lists[c].data();
            to->item_count = static_cast<int32_t>(items[c].size());
        }
        return digest_level(&view);
    }

    static void discard(void * /*state*/, void *loaded) {
        Pointers::destroy(*static_cast<Root *>(loaded));
        delete static_cast<Root *>(loaded);
    }

    static void stop(void *state) {
        Pointers::destroy(static_cast<Adapter *>(state)->level);
        delete static_cast<Adapter *>(state);
    }

    static constexpr Engine engine(const char *name) {
        return {name, start, save, load, digest, discard, stop};
    }
};

} // namespace peer
