// Owners, observers and hierarchies.
#include <deque>
#include <list>
#include <map>
#include <set>
#include <vector>

#include "harness.hpp"

namespace game {

struct Item : std::enable_shared_from_this<Item> {
    std::string name;
    Counted counted;
};
CAIRN_CLASS(Item, name)

class Entity {
  public:
    virtual ~Entity() = default;
    virtual int strength() const = 0;
    std::string name = "nobody";
    char mark = 'e';
    Counted counted;
};

struct Listener {
    virtual ~Listener() = default;
    std::vector<std::string> heard;
};

struct Tagged {
    int tag = 4;
};

struct Monster : Entity {
    int strength() const override {
        return 1;
    }
    char rank = 'm'; // in the padding of its base
};

class Guard : public Monster, public Listener, private Tagged {
  public:
    explicit Guard(int given) : pay(given), is_alert(true), mood(-2) {
        tag = given + 1;
    }
    int strength() const override {
        return pay * 100 + tag * 10 + is_alert + mood;
    }

  private:
    CAIRN_FRIEND(Guard);
    Guard() : is_alert(false), mood(0) {
    }
    int pay = 0;
    bool is_alert : 1;
    int mood : 3;
};

struct Ghost : Monster {};

CAIRN_CLASS(Entity, name, mark, skip(counted))
CAIRN_CLASS(Listener, heard)
CAIRN_CLASS(Tagged, tag)
CAIRN_CLASS(Monster, base(Entity), rank)
CAIRN_CLASS(Guard, base(Monster), base(Listener), base(Tagged), pay, bits(is_alert),
            bits(mood, .name("temper")))
CAIRN_SUBCLASSES(Entity, Monster)
CAIRN_SUBCLASSES(Monster, Guard)
CAIRN_SUBCLASSES(Listener, Guard)

struct Room {
    int number = 0;
    Room *next = nullptr;
};

struct World {
    std::weak_ptr<Item> glimpsed;
    const Entity *player = nullptr;
    Listener *ear = nullptr;
    std::vector<std::unique_ptr<Entity>> entities;
    std::unique_ptr<Listener> spy;
    std::shared_ptr<Listener> shared_ear;
    std::shared_ptr<Entity> shared_body;
    std::vector<std::shared_ptr<Item>> items;
    std::shared_ptr<const Item> favourite;
    std::vector<Room> rooms;
    std::deque<Room> queue;
    std::list<Room> chain;
    std::map<std::string, Room> named;
    std::optional<Room> spare;
    std::variant<int, Room> either;
    std::map<Room *, int> visits;
    std::set<std::unique_ptr<Room>> lost;
    std::vector<Room *> marks;
    int *counter = nullptr;
};

} // namespace game

CAIRN_CLASS(game::Room, number, next)
CAIRN_CLASS(game::World, glimpsed, player, ear, entities, spy, shared_ear, shared_body, items, favourite,
            rooms, queue, chain, named, spare, either, visits, lost, marks, counter)

namespace {

using namespace game;

TEST(a_hierarchy_keeps_each_objects_class) {
    World world;
    world.entities.push_back(std::make_unique<Monster>());
    world.entities.push_back(nullptr);
    auto *guard = new Guard(7);
    world.entities.emplace_back(guard);
    guard->name = "gate";
    guard->mark = 'g';
    guard->rank = 'r';
    guard->heard = {"steps"};
    world.player = guard;
    world.ear = guard;
    after_loading<World>(world, [&](const World &loaded) {
        CHECK(loaded.entities.size() == 3 && loaded.entities[0]->strength() == 1 && !loaded.entities[1]);
        const auto *made = dynamic_cast<const Guard *>(loaded.entities[2].get());
        CHECK(made && made->strength() == guard->strength());
        CHECK(made->name == "gate" && made->mark == 'g' && made->rank == 'r' && made->heard == guard->heard);
        CHECK(loaded.player == made && loaded.ear == made);
    });
}

TEST(an_object_can_be_owned_through_its_second_base) {
    World world;
    world.spy = std::make_unique<Guard>(3);
    const auto shared = std::make_shared<Guard>(4);
    world.shared_ear = shared;
    world.shared_body = shared;
    after_loading<World>(world, [&](const World &loaded) {
        CHECK(dynamic_cast<Guard &>(*loaded.spy).strength() == Guard(3).strength());
        CHECK(dynamic_cast<Entity *>(loaded.shared_ear.get()) == loaded.shared_body.get());
        CHECK(loaded.shared_body.use_count() == 2 && loaded.shared_body->strength() == shared->strength());
    });
}

TEST(a_subclass_that_is_not_listed_fails_the_save) {
    World world;
    world.entities.push_back(std::make_unique<Ghost>());
    CHECK_FAILS(cairn::context().save_memory(world), CAIRN_ERROR_POINTER,
                "entities[0]: it is an unknown subtype");
}

TEST(a_root_is_saved_as_what_it_really_is) {
    const Guard from(5);
    Guard to(1);
    CHECK_OK(cairn::context().clone(static_cast<const Listener &>(from), static_cast<Entity &>(to)));
    CHECK(to.strength() == from.strength());
}

TEST(the_audit_knows_virtual_tables_and_padding) {
    CHECK_OK(cairn::context().audit<Guard>());
    CHECK_FAILS(cairn::context().audit<Item>(), CAIRN_ERROR_DESCRIPTION, "Item has");
}

TEST(sharing_is_kept) {
    World world;
    const auto sword = std::make_shared<Item>();
    sword->name = "sword";
    world.items = {sword, std::make_shared<Item>(), sword};
    world.favourite = sword;
    world.glimpsed = world.items[1];
    after_loading<World>(world, [](const World &loaded) {
        CHECK(loaded.items[0] == loaded.items[2] && loaded.items[0] == loaded.favourite);
        CHECK(loaded.favourite.use_count() == 3 && loaded.favourite->name == "sword");
        CHECK(loaded.favourite->shared_from_this() == loaded.favourite);
        CHECK(loaded.items[1].use_count() == 1 && loaded.glimpsed.lock() == loaded.items[1]);
    });
    world.items.clear();
    world.favourite.reset();
    world.glimpsed = sword;
    after_loading<World>(world, [](const World &loaded) { CHECK(loaded.glimpsed.expired()); });
}

TEST(observers_point_into_containers) {
    World world;
    world.rooms.resize(3);
    world.queue.resize(700);
    world.chain.resize(2);
    world.named["a"].next = &world.named["b"];
    world.spare.emplace();
    Room &lost = **world.lost.insert(std::make_unique<Room>()).first;
    Room unsaved;
    world.marks = {&world.rooms[2],
                   &world.queue[699],
                   &world.chain.back(),
                   &world.named["b"],
                   &*world.spare,
                   &world.either.emplace<Room>(),
                   &lost,
                   &unsaved};
    world.visits = {{&world.rooms[0], 5}, {&world.named["a"], 6}};
    world.counter = &world.chain.front().number;
    after_loading<World>(world, [](World &loaded) {
        CHECK(loaded.marks == std::vector<Room *>{&loaded.rooms[2], &loaded.queue[699], &loaded.chain.back(),
                                                  &loaded.named["b"], &*loaded.spare,
                                                  &std::get<Room>(loaded.either), loaded.lost.begin()->get(),
                                                  nullptr});
        CHECK(loaded.named["a"].next == &loaded.named["b"] && loaded.counter == &loaded.chain.front().number);
        CHECK(loaded.visits.at(&loaded.rooms[0]) == 5 && loaded.visits.at(&loaded.named["a"]) == 6);
    });
}

TEST(the_console_follows_smart_pointers) {
    World world;
    world.spy = std::make_unique<Guard>(3);
    const cairn::context cairn;
    CHECK(cairn.command(world, "get root.spy.pay").value.bytes() == "3\n");
    CHECK(mentions(cairn.command(world, "get root.spy").value.bytes(), "Guard_"));
    CHECK_FAILS(cairn.command(world, "set root.spy null"), CAIRN_ERROR_REFUSED, "smart pointer");
}

struct Node {
    std::weak_ptr<Node> parent;
    std::vector<std::shared_ptr<Node>> children;
    std::vector<Room> rooms;
    std::shared_ptr<Room> alias;
};
CAIRN_CLASS(Node, parent, children, rooms, alias)

TEST(a_pointer_that_a_load_could_not_share_fails_the_save) {
    const auto tree = std::make_shared<Node>();
    tree->children.push_back(std::make_shared<Node>());
    tree->children[0]->parent = tree;
    CHECK_FAILS(cairn::context().save_memory(*tree), CAIRN_ERROR_POINTER,
                "make the root's own pointer the root");
    after_loading<std::shared_ptr<Node>>(
        tree, [](const auto &loaded) { CHECK(loaded->children[0]->parent.lock() == loaded); });
    tree->rooms.resize(1);
    tree->alias = std::shared_ptr<Room>(tree->children[0], tree->rooms.data());
    CHECK_FAILS(cairn::context().save_memory(tree), CAIRN_ERROR_POINTER, "alias: its target is a part");
}

struct Shared {
    std::shared_ptr<Room> first, second;
};
struct Sole {
    std::unique_ptr<Room> first, second;
};
CAIRN_CLASS(Shared, first, second, with(.name("Owners")))
CAIRN_CLASS(Sole, first, second, with(.name("Owners")))

TEST(two_sole_owners_of_one_object_are_refused) {
    Shared shared{std::make_shared<Room>(), std::make_shared<Room>()};
    after_loading<Sole>(shared, [](const Sole &loaded) { CHECK(loaded.first && loaded.second); });
    shared.second = shared.first;
    Sole sole;
    CHECK_FAILS(cairn::context().load_memory(saved_text(shared), sole), CAIRN_ERROR_POINTER, "another owner");
}

struct OldStyle {
    OldStyle() = default;
    OldStyle(const OldStyle &) = delete;
    ~OldStyle() {
        for (const Entity *entity : entities)
            delete entity;
        delete inner;
    }
    std::vector<Entity *> entities;
    OldStyle *inner = nullptr;
};
CAIRN_CLASS(OldStyle, (entities, .owned()), (inner, .owned()))

TEST(a_plain_pointer_can_own) {
    OldStyle from;
    from.entities = {new Monster()};
    from.inner = new OldStyle();
    from.inner->entities = {new Guard(2)};
    OldStyle to;
    for (int load = 0; load < 2; load++) {
        CHECK_OK(cairn::context().clone(from, to));
        CHECK(to.inner->entities.at(0)->strength() == Guard(2).strength());
        CHECK(Counted::alive == 4);
    }
}

struct Board;
struct Piece {
    ~Piece();
    Board *board = nullptr;
};
struct Board {
    std::vector<int> squares = {0};
    std::vector<std::unique_ptr<Piece>> pieces;
    std::shared_ptr<Node> held;
};
Piece::~Piece() {
    if (board)
        board->squares.at(0) = -1;
}
CAIRN_CLASS(Piece, board)
CAIRN_CLASS(Board, pieces, squares, held)

TEST(a_destructor_that_reaches_into_the_root_meets_its_own_state) {
    Board board;
    board.squares = {7};
    board.pieces.emplace_back(new Piece{&board});
    const std::string saved = saved_text(board);
    const cairn::context cairn;
    CHECK_OK(cairn.load_memory(saved, board));
    CHECK(board.squares[0] == 7);
    cairn_load_options refusing{};
    refusing.validate = [](void *, cairn_error *error) { return cairn_refuse(error, "no"); };
    CHECK_FAILS(cairn.load_memory(saved, board, refusing), CAIRN_ERROR_REFUSED, "no");
    CHECK(board.squares[0] == 7);
}

TEST(what_the_game_still_shares_outlives_a_load_whole) {
    Board board;
    const auto kept = board.held = std::make_shared<Node>();
    Node *last = kept.get();
    for (int i = 0; i < 200; i++)
        last = last->children.emplace_back(std::make_shared<Node>()).get();
    const Board empty;
    CHECK_OK(cairn::context().clone(empty, board));
    int length = 0;
    for (const Node *node = kept.get(); !node->children.empty(); node = node->children[0].get())
        length++;
    CHECK(!board.held && length == 200);
}

TEST(calls_that_a_class_has_no_use_for_are_refused) {
    Board board;
    cairn::context cairn;
    cairn::result result;
    cairn_free(cairn, cairn::root("board", board), result.out());
    CHECK_FAILS(result, CAIRN_ERROR_ARGUMENT, "destructor");
    cairn_init(cairn, cairn::type_of<Board>(), &board, result.out());
    CHECK_FAILS(result, CAIRN_ERROR_ARGUMENT, "constructor");
    cairn_load_options options{};
    options.mode = CAIRN_LOAD_PATCH;
    CHECK_FAILS(cairn.load_memory(saved_text(board), board, options), CAIRN_ERROR_UNSUPPORTED, "patched");
}

} // namespace
