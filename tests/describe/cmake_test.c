/* cairn_describe() in a game's build. */
#include "describe/workshop.h"

TestSuite(cmake, .timeout = TEST_TIMEOUT);

#define BUILD CMAKE " --build build"

Test(cmake, the_output_follows_the_headers_unless_it_is_being_checked) {
    put("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\n"
                          "project(game C)\n"
                          "include(\"$ENV{SOURCE}/cmake/Describe.cmake\")\n"
                          "add_library(game OBJECT)\n"
                          "target_include_directories(game PRIVATE \"$ENV{SOURCE}/include\" \"more parts\")\n"
                          "target_compile_definitions(game PRIVATE SIZE=2)\n"
                          "cairn_describe(game HEADER game.h TYPE Game OUTPUT types.c)\n");
    expect(0, "", "mkdir 'more parts'");
    put("game.h", "#include <spot.h>\ntypedef struct Game { Spot path[SIZE]; } Game;\n");
    put("more parts/spot.h", "typedef struct { int x; } Spot;\n");
    expect(0, "Describing", CMAKE " -B build && " BUILD);
    assert_lacks(expect(0, "", BUILD), "Describing");

    put("more parts/spot.h", "typedef struct { int x, y; } Spot;\n");
    expect(0, "CAIRN_PROP(y)", BUILD " && " BUILD " --target clean && cat types.c");

    put("more parts/spot.h", "typedef struct { int x, y, z; } Spot;\n");
    expect(0, "this file is stale", CMAKE " -B build -DCAIRN_DESCRIBE_CHECK=ON && ! " BUILD);
    expect(0, "", CMAKE " -B build -DCAIRN_DESCRIBE_CHECK=OFF -DCAIRN_DESCRIBE_PROGRAM=OFF && " BUILD);
    assert_lacks(generated(), "CAIRN_PROP(z)");
}
