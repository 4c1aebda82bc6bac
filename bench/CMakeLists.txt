enable_language(CXX)
find_path(CAIRN_CEREAL_INCLUDE_DIR cereal/cereal.hpp REQUIRED)
find_library(CAIRN_BOOST_SERIALIZATION_LIBRARY boost_serialization REQUIRED)

# Each workload, peer and report adds itself to the program; see bench.h.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
add_executable(cairn_bench ${sources} ../tests/games/pool_game.c)
cairn_strict(cairn_bench)
set_target_properties(cairn_bench PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON)
target_include_directories(cairn_bench PRIVATE . ../tests)
target_include_directories(cairn_bench SYSTEM PRIVATE "${CAIRN_CEREAL_INCLUDE_DIR}" "${CAIRN_XXHASH_INCLUDE_DIR}")
target_link_libraries(cairn_bench PRIVATE cairn::cairn "${CAIRN_BOOST_SERIALIZATION_LIBRARY}")
