// Cairn's C++ header, on the very structs that cereal saves.
#include <cairn/cairn.hpp>

#include "level/peer.hpp"

CAIRN_C_TYPE(Tile)

namespace peer {

using SharedItem = Item<Shared>;
using SharedCreature = Creature<Shared>;
using SharedLevel = Level<Shared>;

CAIRN_CLASS(SharedItem, name, kind, count, value, charges, weight, durability, owner)
CAIRN_CLASS(SharedCreature, name, hp, max_hp, rank, xp, strength, dexterity, sight, flags, speed, evasion,
            state, x, y, level, target, items)
CAIRN_CLASS(SharedLevel, name, width, height, depth,
            (tiles, .grid(&SharedLevel::width, &SharedLevel::height)), creatures)

} // namespace peer

namespace {

struct SharedStructs {
    using Pointers = peer::Shared;
};

using Structs = peer::Adapter<SharedStructs>;

struct WithCairn {
    std::unique_ptr<Structs> game;
    // One context each, as the game that saves and the one that loads would have.
    cairn::context saver, loader;
    cairn::buffer saved;

    static void *start(const Workload *workload, const void *level) {
        auto *self = new WithCairn();
        self->game.reset(static_cast<Structs *>(Structs::start(workload, level)));
        return self;
    }

    static size_t save(void *state) {
        auto *self = static_cast<WithCairn *>(state);
        cairn_save_options options{};
        options.format = CAIRN_FORMAT_BINARY;
        self->saved = {};
        auto made = self->saver.save_memory(self->game->level, options);
        require(static_cast<bool>(made), &made.error());
        self->saved = std::move(made.value);
        return self->saved.bytes().size();
    }

    static void *load(void *state) {
        auto *self = static_cast<WithCairn *>(state);
        auto *level = new Structs::Root();
        const cairn::result loaded = self->loader.load_memory(self->saved.bytes(), *level);
        require(static_cast<bool>(loaded), &loaded.error());
        return level;
    }

    // The context is told, or it would go on remembering every address that a loaded object has had.
    static void discard(void *state, void *loaded) {
        Structs::discard(nullptr, loaded);
        cairn_forget_all(static_cast<WithCairn *>(state)->loader);
    }

    static void stop(void *state) {
        delete static_cast<WithCairn *>(state);
    }
};

constexpr Engine cairn_cpp = {"Cairn C++ binary", WithCairn::start,   WithCairn::save, WithCairn::load,
                              Structs::digest,    WithCairn::discard, WithCairn::stop};

} // namespace

BENCH_PEER("level", cairn_cpp)
