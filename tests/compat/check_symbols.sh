#!/usr/bin/env bash
# check_symbols.sh NM LIBRARY: fails unless the shared library exports exactly what symbols.txt lists.
set -euo pipefail
export LC_ALL=C

exported=$("$1" -D --defined-only "$2" | awk '{ print $3 }' | sort)
listed=$(sort "$(dirname "$0")/symbols.txt")
comm -13 <(echo "$exported") <(echo "$listed") | sed 's/$/ was released, and is no longer exported/'
comm -23 <(echo "$exported") <(echo "$listed") | sed 's/$/ is new: hide it, or run scripts\/freeze to keep it for good/'
[[ $exported == "$listed" ]]
