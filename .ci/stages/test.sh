# scripts/test, with gcc's warnings as errors
quietly cmake --preset default -DCAIRN_STRICT=ON
scripts/test
