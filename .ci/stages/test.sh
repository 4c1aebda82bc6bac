# scripts/test, with gcc's warnings as errors, on both Luas
need_packages $test_packages
quietly cmake --preset default -DCAIRN_STRICT=ON -DCAIRN_WITH_LUA54=ON -DCAIRN_WITH_LUAJIT=ON
scripts/test
