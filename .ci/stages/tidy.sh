# clang-tidy on all code, with the tests and the benchmark
need_packages $test_packages clang clang-tidy g++ libcereal-dev libboost-serialization-dev
quietly cmake -S . -B build/ci-tidy -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Debug \
    -DCAIRN_REQUIRE_CRITERION=ON -DCAIRN_BUILD_BENCH=ON

# A file that several targets compile is checked once.
mkdir -p build/ci-tidy/once
jq 'unique_by(.file)' build/ci-tidy/compile_commands.json >build/ci-tidy/once/compile_commands.json
export -f quietly fail
jq -j --arg built "$PWD/build/" '.[].file | select(startswith($built) | not) + "\u0000"' \
    build/ci-tidy/once/compile_commands.json |
    xargs -0 -n 1 -P "$CMAKE_BUILD_PARALLEL_LEVEL" bash -c 'quietly clang-tidy --quiet -p build/ci-tidy/once "$0"'
