# Each fuzz target, briefly, from a fixed seed
need_packages $clang_packages
quietly cmake --preset fuzz
quietly cmake --build --preset fuzz
FUZZ_SEED=1 FUZZ_RUNS=3000 scripts/fuzz 60
