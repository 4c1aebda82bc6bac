# Reads layers.txt, then "symbol FILE NAME KIND" and "include FILE HEADER" lines. Prints each use that points
# the wrong way and each circle of calls, and exits 1 if there is any.

function problem(text) {
    if (!(text in said))
        print text
    said[text] = 1
    failed = 1
}

function folder_of(file) {
    sub(/\/[^\/]*$/, "", file)
    return file
}

function check_use(user, owner, what,    from, to) {
    from = folder_of(user)
    to = folder_of(owner)
    if (!(from in rank))
        problem(from " is not in layers.txt")
    else if (from == to)
        return
    else if (!(to in rank) || rank[to] >= rank[from])
        problem(user " uses " what " of " to ", which is not below it")
    else if (from in is_public && to != "base" && what !~ /^cairn_/)
        problem(user " uses " what ", which is not public")
}

# The files of a recursive descent count as one.
function node_of(file,    pattern) {
    for (pattern in descent)
        if (file ~ pattern)
            return descent[pattern]
    return file
}

function add_descent(    i, pattern) {
    for (i = 3; i <= NF; i++) {
        pattern = "^" $2 "/" $i "$"
        sub(/\*/, ".*", pattern)
        descent[pattern] = $2 "/" $3
    }
}

function add_call(user, owner, symbol) {
    if (user == owner || (user, owner) in call_by)
        return
    call_by[user, owner] = symbol
    callee[user, ++callee_count[user]] = owner
}

function report_circle(start, depth,    i, text) {
    for (i = depth_of[start]; i <= depth; i++)
        text = text trail[i] " -(" call_by[trail[i], i < depth ? trail[i + 1] : start] ")-> "
    problem("a circle of calls: " text start)
}

function find_circles(node, depth,    i, next_node) {
    trail[depth] = node
    depth_of[node] = depth
    for (i = 1; i <= callee_count[node]; i++) {
        next_node = callee[node, i]
        if (next_node in depth_of)
            report_circle(next_node, depth)
        else if (!(next_node in finished))
            find_circles(next_node, depth + 1)
    }
    delete depth_of[node]
    finished[node] = 1
}

$1 == "layer" { rank[$3] = $2 + 0 }
$1 == "public" { is_public[$2] = 1 }
$1 == "descent" { add_descent() }
$1 == "include" { check_use($2, $3, $3) }
$1 == "symbol" && $4 == "U" { use_file[++use_count] = $2; use_symbol[use_count] = $3 }
$1 == "symbol" && $4 != "U" && $3 ~ /^(crn|cairn)_/ { owner_of[$3] = $2 }

END {
    for (i = 1; i <= use_count; i++) {
        if (!(use_symbol[i] in owner_of))
            continue
        check_use(use_file[i], owner_of[use_symbol[i]], use_symbol[i])
        add_call(node_of(use_file[i]), node_of(owner_of[use_symbol[i]]), use_symbol[i])
        call_count++
    }
    for (i = 1; i <= use_count; i++)
        if (!(node_of(use_file[i]) in finished))
            find_circles(node_of(use_file[i]), 1)
    if (!call_count)
        problem("the objects show no calls, so nothing was checked")
    exit failed
}
