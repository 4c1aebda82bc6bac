# The pages and a small game: types, lint, size, and the tests in headless Chromium
need_packages chromium git
folder=$PWD/build/ci-web
rm -rf "$folder/site"
scripts/web "$folder/site" # which also checks the types
quietly cmake --build build/web --target web_game small_web_game

# The tests compare the pages with the native programs. The test stage has usually built those.
native=$PWD/build/default
[[ -f $native/CMakeCache.txt ]] || quietly cmake --preset default
quietly cmake --build "$native" --target dungeon cairn_tool

lint() {
    node_modules/.bin/eslint --max-warnings 0 .
    git ls-files -z --cached --others --exclude-standard '*.ts' '*.js' '*.css' '*.html' |
        xargs -0 node_modules/.bin/prettier --check --log-level warn
}
lint &
linting=$!

status=0
CAIRN_SITE=$folder/site CAIRN_PROGRAMS=$native/bin \
    node --test --test-concurrency="$(core_count)" tests/web/*_test.js || status=$?
wait "$linting" || fail "the linters found faults"
exit "$status"
