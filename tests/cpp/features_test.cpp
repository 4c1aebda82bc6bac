// What a C game gets beyond a plain save and load, on classes and containers.
#include <cairn/document.h>

#include <cstring>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "harness.hpp"

namespace {

struct Imp {
    std::string name;
    bool is_summoned = false;
};
struct Spot {
    int x = 0, y = 0;
    bool operator<(const Spot &other) const {
        return x != other.x ? x < other.x : y < other.y;
    }
};
struct Pit {
    std::vector<std::unique_ptr<Imp>> imps;
    std::map<const Imp *, int> grudges;
    std::set<Imp *> awake;
    std::unordered_map<Imp *, std::string> nicknames;
    std::map<Spot, int> heat;
    std::weak_ptr<Imp> rumour;
};
CAIRN_CLASS(Imp, name, is_summoned)
CAIRN_CLASS(Spot, x, y)
CAIRN_CLASS(Pit, imps, grudges, awake, nicknames, heat, rumour)

void know(Pit &pit, Imp *imp) {
    pit.grudges[imp] = static_cast<int>(imp->name.size());
    pit.awake.insert(imp);
    pit.nicknames[imp] = "little " + imp->name;
}

void check_that_only_ash_is_known(const Pit &pit) {
    Imp *ash = pit.imps.at(0).get();
    CHECK(pit.grudges == std::map<const Imp *, int>{{ash, 3}} && pit.awake == std::set<Imp *>{ash});
    CHECK(pit.nicknames.size() == 1 && pit.nicknames.at(ash) == "little Ash");
}

TEST(entries_whose_keys_are_not_saved_are_left_out) {
    Pit pit;
    Imp strays[] = {{"Soot"}, {"Cinder"}};
    const auto elsewhere = std::make_shared<Imp>();
    know(pit, &strays[0]);
    know(pit, pit.imps.emplace_back(new Imp{"Ash"}).get());
    know(pit, &strays[1]);
    pit.rumour = elsewhere;
    after_loading<Pit>(pit, [](const Pit &loaded) {
        check_that_only_ash_is_known(loaded);
        CHECK(loaded.rumour.expired());
    });
}

TEST(entries_whose_keys_are_filtered_are_left_out) {
    Pit pit;
    for (const char *name : {"Ash", "Soot", "Cinder"})
        know(pit, pit.imps.emplace_back(new Imp{name, name[0] != 'A'}).get());
    cairn_save_options options{};
    options.keep_object = [](void *, cairn_type, const void *imp) {
        return !static_cast<const Imp *>(imp)->is_summoned;
    };
    const auto saved = cairn::context().save_memory(pit, options);
    CHECK_OK(saved);
    Pit loaded;
    CHECK_OK(cairn::context().load_memory(saved.value.bytes(), loaded));
    check_that_only_ash_is_known(loaded);
}

struct Trail {
    std::set<Spot> seen;
    std::multiset<Spot> steps;
};
CAIRN_CLASS(Trail, seen, steps)

TEST(keys_that_a_filter_makes_equal_fail_the_save) {
    Pit pit;
    pit.heat = {{{1, 1}, 5}, {{1, 2}, 6}};
    cairn_save_options options{};
    options.keep_property = [](void *, cairn_type, const char *name) { return std::strcmp(name, "y") != 0; };
    CHECK_FAILS(cairn::context().save_memory(pit, options), CAIRN_ERROR_RANGE, "the same as for entry 0");

    Trail trail{{}, {{1, 1}, {1, 2}}};
    CHECK_OK(cairn::context().save_memory(trail, options));
    trail.seen = {{2, 1}, {2, 2}};
    CHECK_OK(cairn::context().save_memory(trail));
    CHECK_FAILS(cairn::context().save_memory(trail, options), CAIRN_ERROR_RANGE, "seen[1]");
}

struct Purse {
    std::map<std::string, int> coins = {{"gold", 1}, {"tin", 1}};
};
CAIRN_CLASS(Purse, coins)

using image = std::unique_ptr<cairn_image, void (*)(cairn_image *)>;

image image_of(const cairn::context &cairn, const Purse &purse) {
    cairn_forget_all(cairn);
    cairn::result made;
    image captured(cairn_image_create(cairn, made.out()), cairn_image_destroy);
    cairn_capture(cairn, captured.get(), cairn::source(purse), nullptr, made.out());
    CHECK_OK(made);
    return captured;
}

TEST(a_merge_pairs_the_entries_of_a_map_by_key) {
    const cairn::context cairn;
    const Purse ours{{{"copper", 4}, {"gold", 1}, {"tin", 1}}};
    const Purse theirs{{{"gold", 1}, {"tin", 9}, {"zinc", 2}}};
    cairn::result done;
    const image merged(cairn_image_merge(image_of(cairn, {}).get(), image_of(cairn, ours).get(),
                                         image_of(cairn, theirs).get(), nullptr, done.out()),
                       cairn_image_destroy);
    CHECK_OK(done);
    Purse purse;
    cairn_restore(cairn, merged.get(), cairn::destination(purse), nullptr, done.out());
    CHECK_OK(done);
    CHECK(purse.coins == std::map<std::string, int>{{"copper", 4}, {"gold", 1}, {"tin", 9}, {"zinc", 2}});
}

struct Herb {
    std::string id;
};
std::vector<Herb> all_herbs;
CAIRN_ROWS(herbs, Herb, all_herbs, row.id)

struct Satchel {
    std::vector<const Herb *> picked;
    std::optional<const Herb *> favourite;
    std::map<const Herb *, int> prices;
};
CAIRN_CLASS(Satchel, picked, favourite, prices)

TEST(missing_content_in_containers_returns_with_its_mod) {
    all_herbs = {{"weed"}, {"moonwort"}};
    Satchel satchel{
        {&all_herbs[1], all_herbs.data()}, &all_herbs[1], {{all_herbs.data(), 1}, {&all_herbs[1], 50}}};
    const std::string with_mod = saved_text(satchel);

    all_herbs = {{"weed"}};
    const cairn::context without;
    Satchel poorer;
    CHECK_FAILS(without.load_memory(with_mod, poorer), CAIRN_ERROR_UNKNOWN, "moonwort");
    cairn_content_rule rule{};
    rule.set = "herbs";
    rule.remedy = CAIRN_REMEDY_PLACEHOLDER;
    rule.replacement = "weed";
    CHECK(cairn_if_missing(without, &rule, nullptr));
    CHECK_OK(without.load_memory(with_mod, poorer));
    CHECK(poorer.picked.at(0)->id == "weed" && poorer.prices.size() == 1 &&
          poorer.prices.at(all_herbs.data()) == 1);
    const std::string without_mod = saved_as(CAIRN_FORMAT_BINARY, without, poorer);

    all_herbs = {{"moonwort"}, {"weed"}};
    Satchel again;
    CHECK_OK(cairn::context().load_memory(without_mod, again));
    CHECK(again.picked.at(0)->id == "moonwort" && again.picked.at(1)->id == "weed");
    CHECK(again.favourite.value()->id == "moonwort" && again.prices.at(all_herbs.data()) == 50);
    all_herbs.clear();
}

template <bool WithMod> struct Link {
    virtual ~Link() = default;
    Counted counted;
    int number = 0;
    std::unique_ptr<Link> next;
};
using PlainLink = Link<false>;
using ModdedLink = Link<true>;
struct Charm : ModdedLink {
    std::string spell;
};
template <bool WithMod> struct Necklace { std::unique_ptr<Link<WithMod>> first; };
CAIRN_CLASS(PlainLink, number, next, with(.name("Link")))
CAIRN_CLASS(ModdedLink, number, next, with(.name("Link")))
CAIRN_CLASS(Charm, base(ModdedLink), spell)
CAIRN_SUBCLASSES(ModdedLink, Charm)
CAIRN_CLASS(Necklace<false>, first, with(.name("Necklace")))
CAIRN_CLASS(Necklace<true>, first, with(.name("Necklace")))

TEST(the_games_own_objects_are_not_lost_behind_a_mods) {
    Necklace<true> modded;
    modded.first = std::make_unique<ModdedLink>();
    auto charm = std::make_unique<Charm>();
    charm->spell = "luck";
    charm->next = std::make_unique<ModdedLink>();
    charm->next->number = 3;
    modded.first->next = std::move(charm);

    const cairn::context without;
    Necklace<false> plain;
    CHECK_OK(
        without.load_memory(saved_text(cairn::root("necklace", modded)), cairn::root("necklace", plain)));
    CHECK(plain.first->next && plain.first->next->number == 3 && !plain.first->next->next);
    plain.first->next->number = 4;

    const std::string saved = saved_as(CAIRN_FORMAT_BINARY, without, cairn::root("necklace", plain));
    CHECK_OK(cairn::context().load_memory(saved, cairn::root("necklace", modded)));
    CHECK(dynamic_cast<Charm &>(*modded.first->next).spell == "luck" &&
          modded.first->next->next->number == 4);
}

struct Forgetful {
    std::string name;
    bool is_cursed = false;
    Imp *master = nullptr;
    std::vector<std::unique_ptr<Imp>> imps;
    std::shared_ptr<Imp> pet;
};
CAIRN_CLASS(Forgetful, name, master, imps, pet)

TEST(development_checks_speak_only_of_real_mistakes) {
    std::vector<std::string> warnings;
    cairn_context_options options{};
    options.checks = cairn_development_checks;
    options.warn = [](void *all, const cairn_error *warning) {
        static_cast<std::vector<std::string> *>(all)->emplace_back(warning->message);
    };
    options.user = &warnings;
    Imp stray;
    Forgetful game{"short", true, &stray, {}, std::make_shared<Imp>()};
    game.imps.emplace_back(new Imp{"Ash"});
    CHECK_OK(cairn::context(options).save_memory(game));
    CHECK(warnings.size() == 2 && mentions(warnings[0], "forgotten") && mentions(warnings[1], "master"));
}

TEST(a_clone_shares_nothing_with_its_original) {
    Pit pit;
    know(pit, pit.imps.emplace_back(new Imp{"Ash"}).get());
    Pit copy;
    CHECK_OK(cairn::context().clone(pit, copy));
    CHECK(copy.imps.at(0) != pit.imps[0]);
    pit = {};
    check_that_only_ash_is_known(copy);
}

} // namespace
