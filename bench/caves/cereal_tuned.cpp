// cereal tuned for caves: each row of each plane as one block of bytes, and then the few cells that hold
// something. cereal has nothing for runs.
#include <cereal/archives/binary.hpp>

#include "caves/caves.h"
#include "streams.hpp"

namespace {

using Output = cereal::BinaryOutputArchive;
using Input = cereal::BinaryInputArchive;

constexpr int32_t no_more_cells = -1;

#define SAVE_PLANE(member) \
    for (size_t i = 0; i < plane.size(); i++) \
        plane[i] = static_cast<uint8_t>(cells[i].member); \
    archive.saveBinary(plane.data(), static_cast<std::streamsize>(plane.size()));

#define LOAD_PLANE(member) \
    archive.loadBinary(plane.data(), static_cast<std::streamsize>(plane.size())); \
    for (size_t i = 0; i < plane.size(); i++) \
        cells[i].member = plane[i];

void save_row(Output &archive, const CaveCell *cells, std::vector<uint8_t> &plane) {
    CELL_PLANES(SAVE_PLANE)
    for (int32_t i = 0; i < static_cast<int32_t>(plane.size()); i++) {
        if (!cells[i].monster && !cells[i].heap)
            continue;
        archive(i, cells[i].monster);
        for (const Treasure *treasure = cells[i].heap; treasure; treasure = treasure->under)
            archive(true, static_cast<uint16_t>(treasure->type - treasure_types), treasure->plus,
                    treasure->number);
        archive(false);
    }
    archive(no_more_cells);
}

template <class T> T next(Input &archive) {
    T value{};
    archive(value);
    return value;
}

void load_row(Input &archive, CaveCell *cells, std::vector<uint8_t> &plane) {
    CELL_PLANES(LOAD_PLANE)
    for (auto i = next<int32_t>(archive); i != no_more_cells; i = next<int32_t>(archive)) {
        archive(cells[i].monster);
        for (Treasure **link = &cells[i].heap; next<bool>(archive); link = &(*link)->under) {
            *link = peer::allocate_array<Treasure>(1);
            **link = {nullptr, &treasure_types[next<uint16_t>(archive)], 0, 0};
            archive((*link)->plus, (*link)->number);
        }
    }
}

class TunedCaves {
  public:
    explicit TunedCaves(const void *game) : first(static_cast<const Cavern *>(game)) {
    }

    void save(std::ostream &stream) const {
        Output archive(stream);
        for (const Cavern *cavern = first; cavern; cavern = cavern->next) {
            std::vector<uint8_t> plane(static_cast<size_t>(cavern->columns));
            archive(true, cavern->columns, cavern->rows);
            for (int row = 0; row < cavern->rows; row++)
                save_row(archive, cavern->cells[row], plane);
        }
        archive(false);
    }

    static void *load(std::istream &stream) {
        Input archive(stream);
        Cavern *made = nullptr;
        for (Cavern **link = &made; next<bool>(archive); link = &(*link)->next) {
            const auto columns = next<int>(archive);
            const Cavern *cavern = *link = new_cavern(columns, next<int>(archive));
            std::vector<uint8_t> plane(static_cast<size_t>(columns));
            for (int row = 0; row < cavern->rows; row++)
                load_row(archive, cavern->cells[row], plane);
        }
        return made;
    }

  private:
    const Cavern *first;
};

constexpr Engine tuned = peer::OverStructs<TunedCaves>::engine("cereal tuned");

} // namespace

BENCH_PEER("caves", tuned)
