// Boost.Serialization, with tracked pointers, and the tiles as one binary block.
#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/archive/text_iarchive.hpp>
#include <boost/archive/text_oarchive.hpp>
#include <boost/serialization/binary_object.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>

#include "level/peer.hpp"

namespace peer {

struct Tracked {
    template <class T> using Strong = T *;
    template <class T> using Weak = T *;
    template <class T> static T *make() {
        return new T();
    }
    template <class T> static T *get(T *pointer) {
        return pointer;
    }
    template <class T> static void destroy(T *level) {
        for (auto *creature : level->creatures) {
            for (auto *item : creature->items)
                delete item;
            delete creature;
        }
        delete level;
    }
};

#define ARCHIVE_MEMBER(type, name) archive &object.name;

template <class Archive> void serialize(Archive &archive, Item<Tracked> &object, unsigned /*version*/) {
    archive &object.name &object.kind;
    ITEM_NUMBERS(ARCHIVE_MEMBER)
    archive &object.owner;
}

template <class Archive> void serialize(Archive &archive, Creature<Tracked> &object, unsigned /*version*/) {
    archive &object.name;
    CREATURE_NUMBERS(ARCHIVE_MEMBER)
    archive &object.state &object.x &object.y &object.level &object.target &object.items;
}

template <class Archive> void serialize(Archive &archive, Level<Tracked> &object, unsigned /*version*/) {
    archive &object.name &object.width &object.height &object.depth;
    object.tiles.resize(static_cast<size_t>(object.width) * static_cast<size_t>(object.height));
    archive &boost::serialization::make_binary_object(object.tiles.data(),
                                                      object.tiles.size() * sizeof(Tile));
    archive &object.creatures;
}

template <class Output, class Input> struct Boost {
    using Pointers = Tracked;
    static void save(std::ostream &stream, Level<Tracked> *const &level) {
        Output archive(stream);
        archive << level;
    }
    static void load(std::istream &stream, Level<Tracked> *&level) {
        Input archive(stream);
        archive >> level;
    }
};

} // namespace peer

static constexpr Engine boost_binary =
    peer::Adapter<peer::Boost<boost::archive::binary_oarchive, boost::archive::binary_iarchive>>::engine(
        "Boost binary");
static constexpr Engine boost_text =
    peer::Adapter<peer::Boost<boost::archive::text_oarchive, boost::archive::text_iarchive>>::engine(
        "Boost text");

BENCH_PEER("level", boost_binary)
BENCH_PEER("level", boost_text)
