# The tests run at least 90% of the library's lines
required=90
need_packages $clang_packages jq

if [[ ! -f $sanitized/tested || -n $(find include src tests tools samples -newer "$sanitized/tested") ]]; then
    run_sanitized_tests
fi

# It warns about test games that give different types one name.
quietly llvm-profdata merge -sparse "$sanitized"/profiles/*.profraw -o "$sanitized/tests.profdata"
# One object of both archives has every function, even one that no test links. llvm-cov cannot read the archives
# themselves, because the files for other systems are empty.
ld -r -o "$sanitized/whole.o" --whole-archive "$sanitized/src/libcairn.a" \
    "$sanitized/src/lua/libcairn_lua.a"
llvm-cov export -summary-only -instr-profile "$sanitized/tests.profdata" "$sanitized/whole.o" "$PWD/src" \
    >"$sanitized/coverage.json"

jq -r --arg root "$PWD/" '
    def row(name): "\(map(.covered) | add) \(map(.count) | add) \(name)";
    [.data[0].files[] | .summary.lines + {folder: (.filename | ltrimstr($root) | sub("/[^/]*$"; ""))}]
    | (group_by(.folder)[] | row(.[0].folder)), row("library")' "$sanitized/coverage.json" |
    awk '{ printf "%-22s %5.1f%% of %5d lines\n", $3, 100 * $1 / $2, $2 }'
jq -e ".data[0].totals.lines.percent >= $required" "$sanitized/coverage.json" >/dev/null ||
    fail "Line coverage is under $required%."
