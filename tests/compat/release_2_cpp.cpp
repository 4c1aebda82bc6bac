// A C++ program written against release 2. It loads the folder `release_2_cpp` among the golden files of that
// release and of every later one, and what this build writes. `release_2_cpp FOLDER` only writes files there.
#include <cairn/cairn.hpp>

#include <array>
#include <cinttypes>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "support/check.h"

namespace {

constexpr uint64_t fixed_digest = 0xC5F23FD3DE1251A6;

enum class Weather {
    clear,
    fog
};
enum class Mood : uint8_t {
    calm = 1,
    angry = 4
};

struct Race {
    std::string name;
};

const std::array<Race, 2> races = {{{"elf"}, {"orc"}}};

struct Ring {
    std::array<int32_t, 4> slots{};
    size_t count = 0;
};

struct Actor {
    virtual ~Actor() = default;

    std::string name;
    int32_t hp = 10;
    Actor *foe = nullptr;
};

struct Lit {
    float radius = 1;
};

class Archer : public Actor, public Lit {
  public:
    int32_t &quiver() {
        return arrows;
    }

  private:
    CAIRN_FRIEND(Archer);
    int32_t arrows = 5;
};

struct World {
    void rebuild() {
        cache = 1;
    }
    bool is_sound(cairn_error *refusal) const {
        return width >= 0 || cairn_refuse(refusal, "a negative width");
    }

    std::vector<std::unique_ptr<Actor>> actors;
    std::shared_ptr<Lit> lamp, same_lamp;
    std::weak_ptr<Lit> seen_lamp;
    Weather weather = Weather::clear;
    Mood mood = Mood::calm;
    const Race *race = nullptr;
    int32_t enemy_race = -1;
    std::array<int32_t, 2> kills{};
    int32_t width = 0, height = 0;
    std::vector<uint8_t> tiles;
    std::deque<std::string> log;
    std::list<std::pair<int32_t, bool>> steps;
    std::set<int32_t> seen;
    std::map<std::string, int32_t> prices;
    std::unordered_map<int32_t, std::string> notes;
    std::optional<double> best, worst;
    std::variant<int32_t, std::string, Lit> wish;
    Ring recent;
    size_t turn = 0;
    unsigned depth : 4;
    int32_t cache = 0;
};

bool keep_as_it_is(cairn_migration * /*saved*/, cairn_error * /*refusal*/) {
    return true;
}

} // namespace

template <> struct cairn::container_traits<Ring> {
    using element = int32_t;
    static constexpr size_t capacity = 4;
    static size_t size(const Ring &ring) {
        return ring.count;
    }
    static int32_t &at(Ring &ring, size_t index) {
        return ring.slots[index];
    }
    static void resize(Ring &ring, size_t size) {
        ring.count = size;
    }
};

namespace {

CAIRN_ENUM_CLASS(Weather, clear, (fog, .name("mist").was("haze")))
CAIRN_FLAGS_CLASS(Mood, calm, angry)
CAIRN_ROWS(races, Race, races, row.name, {"goblin", "orc"})
CAIRN_CLASS(Actor, name, (hp, .was("health").always()), foe, with(.version(1).migration<keep_as_it_is>(0)))
CAIRN_CLASS(Lit, (radius, .follow_default()), with(.name("Light").was("Glow").retired("colour")))
CAIRN_CLASS(Archer, base(Actor), base(Lit), arrows)
CAIRN_SUBCLASSES(Actor, Archer)
CAIRN_CLASS(World, actors, lamp, same_lamp, seen_lamp, weather, mood, race,
            (enemy_race, .index(CAIRN_SYMBOLS_OF(races))), (kills, .by(CAIRN_SYMBOLS_OF(races))), width,
            height, (tiles, .grid(&World::width, &World::height)), log, steps, seen, prices, notes, best,
            worst, wish, recent, (turn, .wide()), bits(depth), skip(cache),
            with(.validate<&World::is_sound>().post_load<&World::rebuild>()))

void succeed(const cairn::result &result) {
    check(static_cast<bool>(result), result.message(), __FILE__, 0);
}

void play(World &world) {
    auto archer = std::make_unique<Archer>();
    archer->name = "Wren";
    archer->radius = 2.5F;
    archer->quiver() = 3;
    world.actors.push_back(std::make_unique<Actor>());
    world.actors[0]->hp = -2;
    world.actors[0]->foe = archer.get();
    world.actors.push_back(std::move(archer));
    world.seen_lamp = world.same_lamp = world.lamp = std::make_shared<Lit>(Lit{8});
    world.weather = Weather::fog;
    world.mood = Mood::angry;
    world.race = &races[1];
    world.enemy_race = 0;
    world.kills = {0, 6};
    world.width = 3;
    world.height = 2;
    world.tiles = {1, 2, 3, 4, 5, 6};
    world.log = {"", std::string("a\0b", 3)};
    world.steps = {{-1, true}};
    world.seen = {9, 4};
    world.prices = {{"rope", 2}, {"lamp oil", 7}};
    world.notes = {{30, "thirty"}, {-1, "less"}, {2, "two"}};
    world.best = 0.5;
    world.wish = std::string("rest");
    world.recent = {{7, 8}, 2};
    world.turn = 1234;
    world.depth = 13;
}

void check_pointers(const World &world) {
    CHECK(world.actors.size() == 2 && world.actors[0]->hp == -2 && world.actors[0]->name.empty());
    auto *archer = dynamic_cast<Archer *>(world.actors[1].get());
    CHECK(archer && world.actors[0]->foe == archer && !archer->foe && archer->name == "Wren");
    CHECK(archer->hp == 10 && archer->radius == 2.5F && archer->quiver() == 3);
    CHECK(world.lamp.use_count() == 2 && world.lamp->radius == 8 && world.same_lamp == world.lamp);
    CHECK(world.seen_lamp.lock() == world.lamp && world.race == &races[1]);
}

void check_world(const cairn::context &cairn, const World &world) {
    World played{};
    play(played);
    check_pointers(world);
    CHECK(world.weather == Weather::fog && world.mood == Mood::angry && world.enemy_race == 0);
    CHECK(world.kills == played.kills && world.width == 3 && world.height == 2 &&
          world.tiles == played.tiles);
    CHECK(world.log == played.log && world.steps == played.steps && world.seen == played.seen);
    CHECK(world.prices == played.prices && world.notes == played.notes && world.best == 0.5 && !world.worst);
    CHECK(world.wish.index() == 1 && *std::get_if<std::string>(&world.wish) == "rest");
    CHECK(world.recent.count == 2 && world.recent.slots[0] == 7 && world.recent.slots[1] == 8);
    CHECK(world.turn == 1234 && world.depth == 13 && world.cache == 1);
    const cairn::result_of<uint64_t> digest = cairn.digest(world);
    succeed(digest);
    if (digest.value != fixed_digest)
        (void)fprintf(stderr, "The digest is %016" PRIx64 "\n", digest.value);
    CHECK(digest.value == fixed_digest);
}

cairn_storage_options binary_slots_in(const std::string &folder) {
    cairn_storage_options options{};
    options.save_path = folder.c_str();
    options.format = CAIRN_FORMAT_BINARY;
    options.backups = CAIRN_OFF;
    options.device = "";
    return options;
}

void write_files(const std::string &folder) {
    World world{};
    play(world);
    const cairn::context cairn;
    const cairn::storage slots(cairn, cairn::root("world", world), binary_slots_in(folder));
    succeed(slots.save("slot"));
    succeed(cairn.save_file(folder + "/text.cairn", world));
}

void read_files(const std::string &folder) {
    printf("Reading %s\n", folder.c_str());
    World from_text{};
    World from_slot{};
    const cairn::context cairn;
    succeed(cairn.load_file(folder + "/text.cairn", from_text));
    check_world(cairn, from_text);
    const cairn::storage slots(cairn, cairn::root("world", from_slot), binary_slots_in(folder));
    CHECK(slots.has("slot"));
    succeed(slots.load("slot"));
    check_world(cairn, from_slot);
}

void copy_and_undo() {
    World world{};
    World copy{};
    play(world);
    const cairn::context cairn;
    succeed(cairn.audit<World>());
    const cairn::result_of<cairn::buffer> saved = cairn.save_memory({cairn::root("world", world)});
    succeed(saved);
    succeed(cairn.load_memory(saved.value.bytes(), copy));
    check_world(cairn, copy);

    const cairn::history history(cairn, world);
    succeed(history.push(1));
    succeed(cairn.command(world, "set root.turn 9"));
    CHECK(world.turn == 9 && history.restore(2).code() == CAIRN_ERROR_NOT_FOUND);
    succeed(history.restore(1));
    succeed(cairn.clone(world, copy));
    check_world(cairn, copy);
}

void read_release(void *count, const char *name) {
    if (!strcmp(name, "1.0.0"))
        return;
    read_files(std::string(SOURCE_DIR "/tests/golden/") + name + "/release_2_cpp");
    ++*static_cast<int *>(count);
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): one would fail the test, as it should
int main(int count, char **arguments) {
    if (count == 2) {
        write_files(arguments[1]);
        return 0;
    }
    const std::string folder = std::string(arguments[0]) + ".saves";
    write_files(folder);
    read_files(folder);
    copy_and_undo();
    int releases = 0;
    CHECK(cairn_system_files()->list(nullptr, SOURCE_DIR "/tests/golden", read_release, &releases) == 0);
    CHECK(releases > 0);
    return 0;
}
