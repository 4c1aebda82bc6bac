// Later builds, tables, data files, and a C build of the same game.
#include <map>
#include <stdexcept>
#include <vector>

#include "c_game.h"
#include "harness.hpp"

CAIRN_C_TYPE(Spot)
CAIRN_C_TYPE(Hero)

namespace {

struct Sword {
    int edge = 1;
};
struct Bow {
    int range = 5;
};
struct Weather {
    std::string sky = "clear";
};
CAIRN_CLASS(Sword, edge)
CAIRN_CLASS(Bow, range)
CAIRN_CLASS(Weather, sky)

namespace first {
enum class Mood {
    calm,
    angry
};
CAIRN_ENUM_CLASS(Mood, calm, angry)

struct Knight {
    int health = 10;
    std::string motto = "old";
    Mood mood = Mood::calm;
    std::variant<int, Sword> arm;
    std::vector<std::string> deeds;
};
CAIRN_CLASS(Knight, health, motto, mood, arm, deeds)
} // namespace first

namespace second {
enum class Mood {
    furious,
    afraid,
    calm
};
CAIRN_ENUM_CLASS(Mood, (furious, .was("angry")), afraid, calm)

struct Blade {
    int edge = 1;
};
CAIRN_CLASS(Blade, edge, with(.was("Sword")))

bool hp_in_tenths(cairn_migration *knight, cairn_error * /*error*/) {
    int64_t hp = 0;
    if (cairn_migration_get_integer(knight, "hp", &hp))
        cairn_migration_set_integer(knight, "hp", hp * 10);
    return hp != 13 ? true : throw std::runtime_error("unlucky");
}

struct Knight {
    int64_t hp = 100;
    std::string motto = "new";
    Mood mood = Mood::afraid;
    std::variant<Bow, Blade, int64_t> arm;
    std::map<std::string, int> skills = {{"riding", 1}};
    std::unique_ptr<Weather> weather = std::make_unique<Weather>();
    int64_t *watched = &hp;
    bool was_loaded = false;

    bool check(cairn_error *error) const {
        return hp >= 0 || cairn_refuse(error, "a knight cannot be that dead");
    }
    void wake() {
        was_loaded = true;
    }
};
CAIRN_CLASS(
    Knight, (hp, .was("health")), motto, mood, arm, skills, weather, watched, skip(was_loaded),
    with(.version(1).migration<hp_in_tenths>(0).validate<&Knight::check>().post_load<&Knight::wake>()))
} // namespace second

TEST(an_old_save_means_what_it_meant) {
    first::Knight knight;
    after_loading<second::Knight>(knight, [](const second::Knight &loaded) {
        CHECK(loaded.hp == 100 && loaded.motto == "old" && loaded.mood == second::Mood::calm);
        CHECK(std::get<int64_t>(loaded.arm) == 0 && loaded.was_loaded);
        CHECK(loaded.skills.at("riding") == 1 && loaded.weather->sky == "clear" && !loaded.watched);
    });
    knight = {7, "", first::Mood::angry, Sword{4}, {}};
    after_loading<second::Knight>(knight, [](const second::Knight &loaded) {
        CHECK(loaded.hp == 70 && loaded.motto.empty() && loaded.mood == second::Mood::furious);
        CHECK(std::get<second::Blade>(loaded.arm).edge == 4);
    });
}

TEST(a_validator_or_an_exception_in_a_migration_refuses_the_load) {
    first::Knight knight;
    second::Knight loaded;
    knight.health = -1;
    CHECK_FAILS(cairn::context().load_memory(saved_text(knight), loaded), CAIRN_ERROR_REFUSED, "that dead");
    knight.health = 13;
    CHECK_FAILS(cairn::context().load_memory(saved_text(knight), loaded), CAIRN_ERROR_REFUSED, "unlucky");
}

TEST(an_owner_that_was_emptied_stays_empty) {
    second::Knight knight;
    knight.weather.reset();
    after_loading<second::Knight>(
        knight, [](const second::Knight &loaded) { CHECK(!loaded.weather && loaded.watched == &loaded.hp); });
}

struct Plain {
    std::variant<int, Sword> arm;
};
struct Modded {
    std::variant<int, Sword, Bow> arm;
    std::vector<std::unique_ptr<Weather>> storms;
};
CAIRN_CLASS(Plain, arm, with(.name("Squire")))
CAIRN_CLASS(Modded, arm, storms, with(.name("Squire")))

TEST(a_mods_members_and_alternatives_survive_a_build_without_it) {
    Modded modded;
    modded.arm = Bow{9};
    modded.storms.emplace_back(new Weather{"hail"});
    const cairn::context without;
    Plain plain;
    CHECK_OK(without.load_memory(saved_text(modded), plain));
    Modded again;
    CHECK_OK(cairn::context().load_memory(saved_as(CAIRN_FORMAT_TEXT, without, plain), again));
    CHECK(std::get<Bow>(again.arm).range == 9 && again.storms.at(0)->sky == "hail");

    plain.arm = Sword{2};
    int warnings = 0;
    cairn_context_options options{};
    options.warn = [](void *count, const cairn_error *) { ++*static_cast<int *>(count); };
    options.user = &warnings;
    CHECK_OK(cairn::context(options).load_memory(saved_as(CAIRN_FORMAT_TEXT, without, plain), again));
    CHECK(std::get<Sword>(again.arm).edge == 2 && warnings == 1);
}

struct Race {
    std::string id;
};
struct Trade {
    int wage;
};
std::vector<Race> all_races;
std::map<std::string, std::unique_ptr<Trade>> all_trades;
CAIRN_ROWS(races, Race, all_races, row.id, {"goblin", "orc"})
CAIRN_ROWS(trades, Trade, all_trades, element.first)

struct Census {
    const Race *race = nullptr;
    Trade *trade = nullptr;
    std::map<const Race *, int> kills;
    std::vector<int> met;
    std::array<int, 3> fame{};
};
CAIRN_CLASS(Census, race, trade, kills, (met, .index(CAIRN_SYMBOLS_OF(races))),
            (fame, .by(CAIRN_SYMBOLS_OF(races))))

TEST(rows_of_a_table_go_by_their_keys) {
    all_races = {{"elf"}, {"goblin"}};
    all_trades["smith"] = std::make_unique<Trade>();
    Census census{&all_races[1], all_trades["smith"].get(), {{all_races.data(), 3}}, {1, 0}, {5, 6, 0}};
    const std::string saved = saved_text(census);
    all_races = {{"orc"}, {"dwarf"}, {"elf"}};
    CHECK_OK(cairn::context().load_memory(saved, census));
    CHECK(census.race->id == "orc" && census.trade == all_trades["smith"].get());
    CHECK(census.kills.at(&all_races[2]) == 3 && census.met == std::vector<int>{0, 2});
    CHECK(census.fame == std::array<int, 3>{6, 0, 5});
    all_races.clear();
    all_trades.clear();
}

struct Beast {
    Counted counted;
    std::string name;
    std::map<std::string, int> attacks;
    int hp = 1;
    const Beast *young = nullptr;
};
struct Den {
    std::vector<std::unique_ptr<Beast>> beasts;
};
CAIRN_CLASS(Beast, name, attacks, hp, young)
CAIRN_CLASS(Den, beasts)

void mount_beasts(const cairn::context &cairn, const std::string &name) {
    const std::string data = "object Cub type=Beast\nend\nobject Wolf type=Beast\n  name=\"" + name +
                             "\"\n  attacks=[{key=\"bite\", value=3}]\n  young=Cub\nend\n";
    CHECK_OK(cairn.register_type<Beast>());
    cairn::result mounted;
    cairn_mount_memory(cairn, "beasts", data.data(), data.size(), nullptr, mounted.out());
    CHECK_OK(mounted);
}

TEST(an_archetypes_changes_reach_old_saves) {
    const cairn::context cairn;
    mount_beasts(cairn, "wolf");
    Den den;
    den.beasts.push_back(cairn.spawn(cairn.data_find<Beast>("beasts:Wolf").value).value);
    CHECK(den.beasts[0]->name == "wolf" && den.beasts[0]->attacks.at("bite") == 3);
    den.beasts[0]->hp = 8;
    const std::string saved = saved_as(CAIRN_FORMAT_TEXT, cairn, den);
    CHECK(!mentions(saved, "bite"));
    mount_beasts(cairn, "grey wolf");
    CHECK_OK(cairn.load_memory(saved, den));
    CHECK(den.beasts[0]->name == "grey wolf" && den.beasts[0]->hp == 8 &&
          den.beasts[0]->attacks.at("bite") == 3);
    CHECK(den.beasts[0]->young == cairn.data_find<Beast>("beasts:Cub").value);
}

namespace ported {
struct Loot {
    std::string name;
};
struct Hero {
    std::string name;
    Spot spot{};
    std::vector<std::unique_ptr<Loot>> bag;
    Loot *wielded = nullptr;
    std::map<int32_t, float> skills;
};
CAIRN_CLASS(Loot, name)
CAIRN_CLASS(Hero, name, spot, bag, wielded, skills)
} // namespace ported

TEST(a_c_build_and_a_cpp_build_read_each_others_saves) {
    ported::Hero hero{"Ada", {3, 4}, {}, nullptr, {{7, 0.5F}}};
    hero.bag.emplace_back(new ported::Loot{"rope"});
    hero.wielded = hero.bag.emplace_back(new ported::Loot{"axe"}).get();
    const cairn::context in_c;
    Hero plain{};
    CHECK_OK(in_c.load_memory(saved_text(hero), plain));
    CHECK(std::string(plain.name) == "Ada" && plain.spot.y == 4 && plain.bag_count == 2);
    CHECK(plain.wielded == plain.bag[1] && std::string(plain.wielded->name) == "axe");
    CHECK(skill_of(&plain, 7) == 0.5F);
    plain.wielded = plain.bag[0];
    after_loading<ported::Hero>(plain, [](const ported::Hero &back) {
        CHECK(back.name == "Ada" && back.spot.x == 3 && back.skills.at(7) == 0.5F);
        CHECK(back.wielded == back.bag.at(0).get() && back.wielded->name == "rope");
    });

    cairn_load_options options{};
    options.free_old = true;
    const cairn::context both;
    Den den;
    den.beasts.push_back(std::make_unique<Beast>());
    const auto roots = {cairn::root("hero", plain), cairn::root("den", den)};
    CHECK_OK(both.load_memory(saved_as(CAIRN_FORMAT_BINARY, both, roots), roots, options));
    CHECK(den.beasts.size() == 1 && cairn_free(both, cairn::root("hero", plain), nullptr));
}

struct Party {
    Hero leader;
};
CAIRN_CLASS(Party, leader)

TEST(a_c_struct_that_owns_memory_cannot_be_in_a_class) {
    const Party party{};
    CHECK_FAILS(cairn::context().save_memory(party), CAIRN_ERROR_DESCRIPTION,
                "Party.leader: it holds memory");
}

TEST(storage_and_history_free_themselves) {
    const cairn::context cairn;
    Den den;
    const std::string folder = scratch_path("slots");
    cairn_storage_options options{};
    options.save_path = folder.c_str();
    const cairn::storage storage(cairn, den, options);
    const cairn::history history(cairn, den);
    for (uint64_t turn = 0; turn < 3; turn++) {
        CHECK_OK(history.push(turn));
        den.beasts.emplace_back(std::make_unique<Beast>())->attacks["claw"] = 1;
    }
    CHECK_OK(storage.save("den"));
    CHECK_OK(history.restore(1));
    CHECK(den.beasts.size() == 1 && history.bytes() > 0 && storage.has("den"));
    CHECK_OK(storage.load("den"));
    CHECK(den.beasts.size() == 3 && den.beasts[2]->attacks.at("claw") == 1);

    options.backups = -7;
    const cairn::storage unmade(cairn, den, options);
    CHECK(!unmade);
    CHECK_FAILS(unmade.save("den"), unmade.status().code(), "backups");
}

} // namespace
