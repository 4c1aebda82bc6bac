# Background saves under ThreadSanitizer
need_packages $clang_packages
quietly cmake --preset threads
quietly cmake --build --preset threads
run_tests --preset threads
