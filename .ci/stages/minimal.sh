# The C programs and their tests, with no optional library
need_packages $test_packages
# The platforms stage tests the C++ header with no optional library.
quietly cmake --preset minimal -DCAIRN_REQUIRE_CRITERION=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_C_FLAGS_DEBUG=-g0 \
    -DCMAKE_CXX_COMPILER=NOTFOUND
quietly cmake --build --preset minimal
# That test only runs the compiler, on headers that are the same in every build.
run_tests --preset minimal --exclude-regex wrong_descriptions_do_not_compile
