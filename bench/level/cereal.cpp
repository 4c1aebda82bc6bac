// cereal, with shared_ptr and weak_ptr, and the tiles as one binary block.
#include <cereal/archives/binary.hpp>
#include <cereal/archives/json.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include "level/peer.hpp"

namespace peer {

#define ARCHIVE_MEMBER(type, name) archive(cereal::make_nvp(#name, object.name));
#define ARCHIVE(name) ARCHIVE_MEMBER(, name)

template <class Archive> void serialize(Archive &archive, Item<Shared> &object) {
    ARCHIVE(name)
    ARCHIVE(kind)
    ITEM_NUMBERS(ARCHIVE_MEMBER)
    ARCHIVE(owner)
}

template <class Archive> void serialize(Archive &archive, Creature<Shared> &object) {
    ARCHIVE(name)
    CREATURE_NUMBERS(ARCHIVE_MEMBER)
    ARCHIVE(state)
    ARCHIVE(x)
    ARCHIVE(y)
    ARCHIVE(level)
    ARCHIVE(target)
    ARCHIVE(items)
}

template <class Archive> void serialize(Archive &archive, Level<Shared> &object) {
    ARCHIVE(name)
    ARCHIVE(width)
    ARCHIVE(height)
    ARCHIVE(depth)
    object.tiles.resize(static_cast<size_t>(object.width) * static_cast<size_t>(object.height));
    const size_t size = object.tiles.size() * sizeof(Tile);
    if constexpr (std::is_same_v<Archive, cereal::JSONOutputArchive>)
        archive.saveBinaryValue(object.tiles.data(), size, "tiles");
    else if constexpr (std::is_same_v<Archive, cereal::JSONInputArchive>)
        archive.loadBinaryValue(object.tiles.data(), size, "tiles");
    else
        archive(cereal::binary_data(object.tiles.data(), size));
    ARCHIVE(creatures)
}

template <class Output, class Input> struct Cereal {
    using Pointers = Shared;
    static void save(std::ostream &stream, const std::shared_ptr<Level<Shared>> &level) {
        if constexpr (std::is_same_v<Output, cereal::JSONOutputArchive>)
            Output{stream, Output::Options::NoIndent()}(level);
        else
            Output{stream}(level);
    }
    static void load(std::istream &stream, std::shared_ptr<Level<Shared>> &level) {
        Input{stream}(level);
    }
};

} // namespace peer

static constexpr Engine cereal_binary =
    peer::Adapter<peer::Cereal<cereal::BinaryOutputArchive, cereal::BinaryInputArchive>>::engine(
        "cereal binary");
static constexpr Engine cereal_json =
    peer::Adapter<peer::Cereal<cereal::JSONOutputArchive, cereal::JSONInputArchive>>::engine("cereal JSON");

BENCH_PEER("level", cereal_binary)
BENCH_PEER("level", cereal_json)
