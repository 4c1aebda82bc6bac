# Background saves under ThreadSanitizer
need_packages $clang_packages
quietly cmake --preset threads -DCMAKE_UNITY_BUILD=ON
quietly cmake --build --preset threads
run_tests --preset threads
