# The tests under ASan and UBSan, with clang's warnings as errors
run_sanitized_tests

# Criterion passes a test that leaks or overflows unless it is set up with care, so see both fail.
expect_finding() {
    local output
    if output=$(CANARY_FAULT=$1 run_tests --test-dir "$sanitized" -R '^canary$' 2>&1); then
        fail "A deliberate $1 did not fail the test run."
    fi
    [[ $output == *"$2"* ]] || fail "$output"$'\n'"A deliberate $1 was not reported."
    echo "A deliberate $1 fails the test run, as it should."
}
expect_finding leak "LeakSanitizer: detected memory leaks"
expect_finding overflow "signed integer overflow"
