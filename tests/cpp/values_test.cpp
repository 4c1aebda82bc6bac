// Members that hold their values.
#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "harness.hpp"

namespace {

enum class Element : uint8_t {
    fire,
    ice,
    acid
};
CAIRN_ENUM_CLASS(Element, fire, ice, acid)

enum class Status : uint32_t {
    asleep = 1,
    huge = 0x80000000U
};
CAIRN_FLAGS_CLASS(Status, asleep, huge)

enum class Unlisted {
    first,
    second = -7
};

struct Point {
    int x = 0, y = 0;
    bool operator==(const Point &other) const {
        return x == other.x && y == other.y;
    }
};
CAIRN_CLASS(Point, x, y)

struct PointHash {
    size_t operator()(const Point &point) const {
        return static_cast<size_t>(point.x) * 31 + static_cast<size_t>(point.y);
    }
};

struct Spell {
    std::string name = "a spark that is too long for a small string";
    std::vector<int> costs = {1, 2};
    std::string cache = "what the constructor made, on the heap as well";
    bool operator==(const Spell &other) const {
        return name == other.name && costs == other.costs && cache == other.cache;
    }
};
CAIRN_CLASS(Spell, name, costs, skip(cache))

struct Everything {
    bool flag = true;
    char letter = 'a';
    long wide = 0;
    uint64_t seed = 0;
    double ratio = 0.5;
    Element element = Element::ice;
    Status status{};
    Unlisted unlisted{};
    char tag[8] = "none";
    std::string title = "untitled";
    std::array<Spell, 2> slots;
    std::string names[2][2];
    std::vector<Spell> spells;
    std::vector<bool> seen = {true};
    std::deque<std::string> log;
    std::list<Point> route;
    std::map<std::string, std::vector<Spell>> books = {{"first", {Spell()}}};
    std::multimap<int, int> repeats;
    std::unordered_map<Point, std::set<Element>, PointHash> wards;
    std::set<std::set<int>> groups;
    std::unordered_set<std::string> words;
    std::optional<Spell> prepared;
    std::optional<int> bonus = 3;
    std::variant<std::monostate, int, std::string, Spell, std::map<int, Spell>> held = 5;
    std::vector<std::pair<std::string, std::optional<std::variant<float, Point>>>> notes;
    std::vector<std::array<Spell, 2>> pairs;

    auto tied() const {
        return std::tie(flag, letter, wide, seed, ratio, element, status, unlisted, title, slots, names[0][1],
                        names[1][0], spells, seen, log, route, books, repeats, wards, groups, words, prepared,
                        bonus, held, notes, pairs);
    }
};
CAIRN_CLASS(Everything, flag, letter, wide, seed, ratio, element, status, unlisted, tag, title, slots, names,
            spells, seen, log, route, books, repeats, wards, groups, words, prepared, bonus, held, notes,
            pairs)

Spell spell_called(const char *name) {
    Spell spell;
    spell.name = name;
    return spell;
}

Everything everything_changed() {
    Everything all;
    all.flag = false;
    all.letter = '\xE9';
    all.wide = -5;
    all.seed = UINT64_MAX;
    all.ratio = -2;
    all.element = Element::acid;
    all.status = Status::huge;
    all.unlisted = Unlisted::second;
    all.tag[0] = 'g';
    all.title = std::string("a\0b\n\"", 5);
    all.slots[1].name = "";
    all.names[1][0] = "corner";
    all.spells = {Spell(), spell_called("bolt")};
    all.spells[0].costs = {1, 9};
    all.seen = {false, true, true};
    all.log = {"one", "", "three"};
    all.route = {{1, 2}, {0, 0}};
    all.books = {{"second", {spell_called("ward")}}};
    all.repeats = {{1, 3}, {1, 2}};
    all.wards = {{{3, 4}, {Element::fire, Element::ice}}, {{0, 0}, {}}};
    all.groups = {{2, 1}, {1}, {}};
    all.words = {"x", "y", ""};
    all.prepared = Spell();
    all.bonus.reset();
    all.held = std::map<int, Spell>{{4, spell_called("held")}};
    all.notes = {{"none", std::nullopt}, {"float", 0.0F}, {"point", Point{7, 8}}};
    all.pairs = {{spell_called(""), Spell()}};
    return all;
}

TEST(every_standard_container_keeps_its_values) {
    const Everything all = everything_changed();
    after_loading<Everything>(all, [&](const Everything &loaded) {
        CHECK(loaded.tied() == all.tied());
        CHECK(std::string(loaded.tag) == "gone");
    });
}

TEST(member_initializers_are_the_defaults) {
    const Everything fresh;
    CHECK(mentions(saved_text(fresh), "type=Everything\nend\n"));
    Everything played = everything_changed();
    played.slots[0].cache = "kept";
    CHECK_OK(cairn::context().load_memory(saved_text(fresh), played));
    CHECK(played.slots[0].cache == "kept");
    played.slots[0].cache = fresh.slots[0].cache;
    CHECK(played.tied() == fresh.tied());
}

// The same members and more, so that no load can take the file's types for its own.
struct Later : Everything {
    int added = 1;
};
CAIRN_CLASS(Later, added, pairs, notes, held, bonus, prepared, words, groups, wards, repeats, books, route,
            log, seen, spells, names, slots, title, tag, unlisted, status, element, ratio, seed, wide, letter,
            flag, with(.was("Everything")))

TEST(a_later_build_reads_every_container) {
    for (const Everything &all : {everything_changed(), Everything()})
        after_loading<Later>(all, [&](const Later &loaded) { CHECK(loaded.tied() == all.tied()); });
}

TEST(each_alternative_of_a_variant_is_kept) {
    for (const auto &value : std::vector<decltype(Everything::held)>{{}, 0, 5, "", "text", Spell()}) {
        Everything all;
        all.held = value;
        after_loading<Everything>(all, [&](const Everything &loaded) { CHECK(loaded.held == value); });
    }
}

TEST(equal_unordered_containers_give_equal_bytes_and_digests) {
    Everything first;
    Everything second;
    second.wards.reserve(1000);
    for (int i = 0; i < 50; i++) {
        first.wards[{i % 7 - 3, i}] = {Element::ice};
        second.wards[{(49 - i) % 7 - 3, 49 - i}] = {Element::ice};
        first.words.insert(std::to_string(i));
        second.words.insert(std::to_string(49 - i));
    }
    CHECK(!std::equal(first.wards.begin(), first.wards.end(), second.wards.begin()));
    CHECK(saved_text(first) == saved_text(second));
    const cairn::context cairn;
    CHECK_OK(cairn.digest(first));
    CHECK(cairn.digest(first).value == cairn.digest(second).value);
    second.words.erase("7");
    CHECK(cairn.digest(first).value != cairn.digest(second).value);
}

TEST(a_save_sees_what_changed_in_a_map_since_the_last) {
    const cairn::context cairn;
    Everything all = everything_changed();
    saved_as(CAIRN_FORMAT_TEXT, cairn, all);
    all.books = {{"third", {}}};
    CHECK(mentions(saved_as(CAIRN_FORMAT_TEXT, cairn, all), "third"));
}

TEST(a_key_that_a_file_repeats_is_refused) {
    Everything all;
    all.words = {"left", "right"};
    std::string text = saved_text(all);
    text.replace(text.find("right"), 5, "left");
    CHECK_FAILS(cairn::context().load_memory(text, all), CAIRN_ERROR_RANGE, ".words: two of its entries");
    CHECK(all.words.count("right") == 1);
}

template <class T> class Ring {
  public:
    size_t count = 0;
    T &operator()(size_t index) {
        return slots[(start + index) % 4];
    }

  private:
    size_t start = 3;
    std::array<T, 4> slots;
};

} // namespace

template <class T> struct cairn::container_traits<Ring<T>> {
    using element = T;
    static constexpr size_t capacity = 4;
    static size_t size(const Ring<T> &ring) {
        return ring.count;
    }
    static T &at(Ring<T> &ring, size_t index) {
        return ring(index);
    }
    static void resize(Ring<T> &ring, size_t size) {
        ring.count = size;
    }
};

namespace {

struct Chat {
    Ring<std::string> lines;
};
CAIRN_CLASS(Chat, lines)

struct LongChat {
    std::vector<std::string> lines;
};
CAIRN_CLASS(LongChat, lines, with(.name("Chat")))

TEST(a_games_own_container_is_a_list) {
    after_loading<Chat>(LongChat{{"a", "b", "c"}}, [](Chat &chat) {
        CHECK(chat.lines.count == 3 && chat.lines(0) == "a" && chat.lines(2) == "c");
        after_loading<LongChat>(chat, [](const LongChat &back) { CHECK(back.lines.at(1) == "b"); });
    });
    const LongChat five{{"a", "b", "c", "d", "e"}};
    Chat chat;
    CHECK_FAILS(cairn::context().load_memory(saved_text(five), chat), CAIRN_ERROR_RANGE, "do not fit in 4");
}

struct Tile {
    Element ground = Element::ice;
    uint16_t light = 9;
};
CAIRN_CLASS(Tile, ground, light)

struct Cave {
    int width = 80, height = 25;
    std::vector<Tile> tiles;
    std::array<std::array<uint8_t, 3>, 2> heights{};
    std::vector<float> noise;
};
CAIRN_CLASS(Cave, width, height, (tiles, .grid(&Cave::width, &Cave::height)), (heights, .grid()),
            (noise, .grid()))

TEST(grids_are_chunks) {
    Cave cave;
    after_loading<Cave>(cave, [](const Cave &loaded) { CHECK(loaded.tiles.empty() && loaded.width == 80); });
    cave.width = cave.height = 300;
    cave.tiles.resize(size_t{300} * 300);
    cave.tiles[301].ground = Element::acid;
    cave.heights[1][2] = 4;
    cave.noise = {0.5F, 2};
    CHECK(saved_as(CAIRN_FORMAT_BINARY, cairn::context(), cave).size() < 1000);
    CHECK(cairn::context().command(cave, "get root.tiles[1,1].ground").value.bytes() == "acid\n");
    after_loading<Cave>(cave, [&](const Cave &loaded) {
        CHECK(loaded.tiles.size() == cave.tiles.size() && loaded.tiles[301].ground == Element::acid);
        CHECK(loaded.tiles[302].light == 9 && loaded.heights == cave.heights && loaded.noise == cave.noise);
    });
    cave.height = 299;
    CHECK_FAILS(cairn::context().save_memory(cave), CAIRN_ERROR_RANGE, "its sides say 300 by 299");
}

struct Dot {
    uint8_t x, y;
};
CAIRN_CLASS(Dot, x, y)

// A constructor that does not give every object the same name.
struct Trail {
    static inline int made = 0;
    std::string name = made++ ? "later" : "first";
    std::vector<Dot> dots;
};
CAIRN_CLASS(Trail, name, dots)

TEST(a_vector_of_small_structs_keeps_its_length) {
    for (const size_t length : {1U, 255U, 256U, 257U, 512U, 700U}) {
        Trail trail;
        trail.dots.resize(length);
        trail.dots.back().y = 7;
        after_loading<Trail>(trail, [&](const Trail &loaded) {
            CHECK(loaded.dots.size() == length && loaded.dots.back().y == 7 && loaded.dots[0].x == 0);
        });
    }
}

TEST(an_omitted_string_is_the_default_and_not_what_the_constructor_left) {
    const cairn::context context;
    Trail::made = 0;
    std::unique_ptr<Trail> loaded;
    CHECK_OK(context.save_memory(loaded)); // describes it, with the first name as its default
    auto trail = std::make_unique<Trail>();
    trail->name = "first";
    CHECK_OK(context.load_memory(saved_as(CAIRN_FORMAT_BINARY, context, trail), loaded));
    CHECK(loaded->name == "first");
}

TEST(the_console_reads_and_writes_containers) {
    const cairn::context cairn;
    Everything all = everything_changed();
    CHECK(cairn.command(all, "get root.log").value.bytes() == "[\"one\", \"\", \"three\"]\n");
    CHECK_OK(cairn.command(all, "set root.books[0].value[0].name \"a new name\""));
    CHECK(all.books["second"][0].name == "a new name");
    CHECK_OK(cairn.command(all, "reset root.title"));
    CHECK(all.title == "untitled");
    for (const char *line : {"set root.books[0].key x", "set root.seen[0] true", "set root.words[0] x"})
        CHECK_FAILS(cairn.command(all, line), CAIRN_ERROR_REFUSED, "does not let it change");
}

struct Settings {
    std::string name = "player";
    std::map<std::string, int> keys;
    int volume = 5;
};
CAIRN_CLASS(Settings, name, keys, volume)

TEST(a_patch_keeps_what_the_file_omits) {
    Settings settings{"mine", {{"jump", 32}}, 1};
    const Settings loud{"player", {}, 9};
    cairn_load_options options{};
    options.mode = CAIRN_LOAD_PATCH;
    CHECK_OK(cairn::context().load_memory(saved_text(loud), settings, options));
    CHECK(settings.name == "mine" && settings.keys.at("jump") == 32 && settings.volume == 9);
}

} // namespace
