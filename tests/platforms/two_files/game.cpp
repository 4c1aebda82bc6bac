// A C++ game that has only cairn.hpp, cairn.h and cairn.c.
#include "cairn.hpp"

#include <string>
#include <vector>

struct Party {
    std::vector<std::string> names;
};
CAIRN_CLASS(Party, names)

int main() {
    cairn::context cairn;
    Party party{{"Ada", "Rex"}};
    Party loaded;
    const bool done = cairn.save_file("party.cairn", party) && cairn.load_file("party.cairn", loaded);
    return done && loaded.names == party.names ? 0 : 1;
}
