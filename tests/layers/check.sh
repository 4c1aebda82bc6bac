#!/usr/bin/env bash
# check.sh NM OBJECT...: fails if a source file includes or calls a layer that layers.txt does not allow it, or
# if files call each other in a circle. Calls are read from the objects' symbols, so no header can hide one.
set -euo pipefail
export LC_ALL=C

here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
nm=$1
shift

# Each prints lines for check.awk, with paths relative to src/.
list_symbols() {
    "$nm" --print-file-name --extern-only --portability "$@" |
        sed -E 's#^.*\.dir/(\./)?(wrong/)?([^ ]*\.c)\.o: ([^ ]*) (.).*#symbol \3 \4 \5#'
}

list_includes() {
    (cd "$root/src" && grep -rE --include='*.[ch]' '^ *# *include *"' .) |
        sed -E 's#^\./([^:]*):[^"]*"([^"]*)".*#include \1 \2#'
}

failed=0
if (cd "$root" && grep -rnE '^ *# *include *[<"](\.\./)*(src|base|reflect|package|features|history|document|storage|lua)/' \
    include tools samples); then
    echo "The public headers, the tools and the samples may include no internal header."
    failed=1
fi
{ cat "$here/layers.txt"; list_symbols "$@"; list_includes; } | awk -f "$here/check.awk" || failed=1
exit $failed
