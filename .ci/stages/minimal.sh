# Everything built and tested with no optional library
need_packages $test_packages
quietly cmake --preset minimal -DCAIRN_REQUIRE_CRITERION=ON
quietly cmake --build --preset minimal
run_tests --preset minimal
