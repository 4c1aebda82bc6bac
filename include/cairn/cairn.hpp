// Cairn for C++17. One line describes a class, and its members' types say the rest:
//
//     struct World { std::string title; std::vector<std::unique_ptr<Actor>> actors; Actor *player = nullptr;
//     }; CAIRN_CLASS(World, title, actors, player)
//
//     cairn::context cairn;
//     if (auto saved = cairn.save_file("world.cairn", world); !saved)
//         std::puts(saved.message());
//     cairn.load_file("world.cairn", world);
//
// Nothing here throws, and all of the C API can be used beside it. docs/cpp.md is the tutorial.
#ifndef CAIRN_CAIRN_HPP
#define CAIRN_CAIRN_HPP

#include <cairn/cpp/handles.hpp>
#include <cairn/cpp/macros.hpp>

#endif
