// A load that fails, at any point, leaves the game as it was.
#include <cstdlib>
#include <deque>
#include <map>
#include <stdexcept>
#include <unordered_set>
#include <vector>

#include "harness.hpp"

// Allocations of Cairn's and of the game's fail from one count, which is below zero while none is to.
static long allocations_left = -1;
static long blocks_alive;

static void *allocate_counted(size_t size) {
    if (allocations_left >= 0 && allocations_left-- == 0)
        return nullptr;
    blocks_alive++;
    return std::malloc(size ? size : 1);
}

static void release_counted(void *block) {
    blocks_alive -= block != nullptr;
    std::free(block);
}

// NOLINTBEGIN(misc-new-delete-overloads): the check does not pair the sized forms
void *operator new(size_t size) {
    void *block = allocate_counted(size);
    return block ? block : throw std::bad_alloc();
}
void *operator new[](size_t size) {
    return operator new(size);
}
void operator delete(void *block) noexcept {
    release_counted(block);
}
void operator delete[](void *block) noexcept {
    release_counted(block);
}
void operator delete(void *block, size_t /*size*/) noexcept {
    release_counted(block);
}
void operator delete[](void *block, size_t /*size*/) noexcept {
    release_counted(block);
}
// NOLINTEND(misc-new-delete-overloads)

namespace {

int constructions_left = -1;

struct Thing {
    Thing() {
        if (constructions_left >= 0 && constructions_left-- == 0)
            throw std::runtime_error("the forge is cold");
    }
    virtual ~Thing() = default;
    Counted counted;
    std::string name = "a name that is too long to lie in its string";
    std::shared_ptr<Thing> partner;
    std::weak_ptr<Thing> admirer;
};

struct Chest : Thing {
    std::map<std::string, std::unique_ptr<Thing>> contents;
};

struct Slot {
    Counted counted;
    std::unique_ptr<Thing> thing = std::make_unique<Thing>();
};

struct Game {
    int turn = 0;
    std::deque<Slot> slots;
    std::vector<std::shared_ptr<Thing>> things;
    std::unordered_set<std::string> flags = {"a flag that every new game starts with"};
    std::variant<int, Slot> hand;
    std::vector<bool> seen;
    Thing *focus = nullptr;
};

struct NextGame : Game {
    Slot added;
};

CAIRN_CLASS(Thing, name, partner, admirer)
CAIRN_CLASS(Chest, base(Thing), contents)
CAIRN_SUBCLASSES(Thing, Chest)
CAIRN_CLASS(Slot, thing)
CAIRN_CLASS(Game, turn, slots, things, flags, hand, seen, focus)
CAIRN_CLASS(NextGame, added, turn, slots, things, flags, hand, seen, focus, with(.name("Game")))

void play(Game &game, int turn) {
    game.turn = turn;
    game.slots.resize(2);
    game.slots[1].thing.reset();
    const auto chest = std::make_shared<Chest>();
    game.focus = (chest->contents["gold"] = std::make_unique<Chest>()).get();
    chest->contents["dust"] = nullptr;
    game.things = {chest, std::make_shared<Thing>(), chest};
    chest->partner = game.things[1];
    game.things[1]->admirer = chest;
    game.flags.insert(std::string(static_cast<size_t>(turn), 'x'));
    game.hand.emplace<Slot>();
    game.seen = {true, false};
}

cairn_context_options counting() {
    cairn_context_options options{};
    options.allocator.allocate = [](void *, size_t size) { return allocate_counted(size); };
    options.allocator.release = [](void *, void *block) { release_counted(block); };
    return options;
}

// Fails each step of a load in turn, in a context that has yet to describe its types.
template <class Loaded, class Count> void sweep(Count &steps_left, cairn_code code, const char *words) {
    Game other;
    play(other, 40);
    const std::string saved = saved_as(CAIRN_FORMAT_BINARY, cairn::context(), other);
    for (Count step = 0;; step++) {
        Loaded game;
        play(game, 30);
        const std::string before = saved_text(game);
        const Thing *const focus = game.focus;
        const long things = Counted::alive;
        const long blocks = blocks_alive;
        const cairn::result loaded = [&] {
            const cairn::context cairn(counting());
            steps_left = step;
            return cairn.load_memory(saved, game);
        }();
        if (std::exchange(steps_left, -1) >= 0) {
            CHECK(loaded && step > 5 && game.turn == 40);
            return;
        }
        // A load can do without a few of its allocations.
        if (loaded) {
            CHECK(game.turn == 40 &&
                  game.focus == static_cast<Chest &>(*game.things[0]).contents["gold"].get());
            continue;
        }
        CHECK_FAILS(loaded, code, words);
        CHECK(Counted::alive == things && blocks_alive == blocks);
        CHECK(game.focus == focus && saved_text(game) == before);
    }
}

TEST(failing_each_allocation_of_a_load_changes_nothing) {
    sweep<Game>(allocations_left, CAIRN_ERROR_MEMORY, "out of memory");
    sweep<NextGame>(allocations_left, CAIRN_ERROR_MEMORY, "out of memory");
}

TEST(an_exception_from_any_constructor_fails_the_load) {
    sweep<Game>(constructions_left, CAIRN_ERROR_REFUSED, "the forge is cold");
    sweep<NextGame>(constructions_left, CAIRN_ERROR_REFUSED, "the forge is cold");
}

TEST(failing_each_allocation_of_a_save_gives_an_error) {
    Game game;
    play(game, 30);
    const std::string expected = saved_text(game);
    for (long step = 0;; step++) {
        allocations_left = step;
        const cairn::context cairn(counting());
        const auto saved = cairn.save_memory(game);
        const bool has_failed_one = std::exchange(allocations_left, -1) < 0;
        if (saved)
            CHECK(saved.value.bytes() == expected);
        else
            CHECK_FAILS(saved, CAIRN_ERROR_MEMORY, "out of memory");
        if (!has_failed_one) {
            CHECK(saved && step > 5);
            return;
        }
    }
}

TEST(a_cycle_of_shared_pointers_is_freed_when_its_load_fails) {
    Game game;
    play(game, 1);
    game.things[1]->partner = game.things[0];
    const std::string saved = saved_text(game);
    game.things[1]->partner.reset();
    cairn_load_options options{};
    options.validate = [](void *, cairn_error *error) { return cairn_refuse(error, "no"); };
    CHECK_FAILS(cairn::context().load_memory(saved, game, options), CAIRN_ERROR_REFUSED, "no");
}

TEST(any_changed_byte_gives_an_error_or_a_game_that_saves) {
    Game game;
    play(game, 3);
    const std::string saved = saved_text(game);
    const cairn::context cairn;
    int loaded = 0;
    for (size_t at = 0; at < saved.size(); at++) {
        std::string changed = saved;
        changed[at] = static_cast<char>(changed[at] + (at % 2 ? 1 : -1));
        if (!cairn.load_memory(changed, game))
            continue;
        loaded++;
        CHECK_OK(cairn.save_memory(game));
        for (const auto &thing : game.things)
            if (thing)
                thing->partner.reset();
    }
    CHECK(loaded > 10);
}

// Its destructor makes each move a copy, which would leave the observers of its vector dangling.
struct Copied {
    Copied() = default;
    Copied(const Copied &) = default;
    Copied &operator=(const Copied &) = default;
    ~Copied() {
        numbers.clear();
    }
    std::vector<int> numbers;
};
struct Holder {
    std::optional<Copied> maybe;
};
CAIRN_CLASS(Copied, numbers)
CAIRN_CLASS(Holder, maybe)

TEST(a_root_that_could_not_be_put_back_is_refused) {
    const Holder holder;
    CHECK_FAILS(cairn::context().save_memory(holder), CAIRN_ERROR_DESCRIPTION, "maybe cannot be moved");
}

} // namespace
