# The pages: their types and lint, and their tests in headless Chromium
need_packages chromium git
folder=$PWD/build/ci-web
rm -rf "$folder/site"
scripts/web "$folder/site" # which also checks the types

node_modules/.bin/eslint --max-warnings 0 .
git ls-files -z --cached --others --exclude-standard '*.ts' '*.js' '*.css' '*.html' |
    xargs -0 node_modules/.bin/prettier --check --log-level warn

# The tests compare the pages with the native programs. The test stage has usually built those.
native=$PWD/build/default
[[ -f $native/CMakeCache.txt ]] || quietly cmake --preset default
quietly cmake --build "$native" --target dungeon cairn_tool
quietly cmake --build build/web --target web_game

CAIRN_SITE=$folder/site CAIRN_PROGRAMS=$native/bin node --test tests/web/*_test.js
