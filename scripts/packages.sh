# shellcheck shell=bash disable=SC2034,SC2086
# Sourced by the scripts here and by .ci/run.

# What a build with every option on needs.
build_packages="gcc libc6-dev cmake make ninja-build libxxhash-dev libstb-dev libzstd-dev libsodium-dev
    libjansson-dev liblua5.4-dev libluajit-5.1-dev libncurses-dev"
# What the tests need besides.
test_packages="g++ libcriterion-dev libclang-dev git tmux jq locales"
# Clang with its sanitizers and libFuzzer, and the tools that read their output.
clang_packages="clang libclang-rt-dev llvm"

is_debian_12() {
    [ -r /etc/os-release ] && (. /etc/os-release && [ "${ID-}" = debian ] && [ "${VERSION_ID-}" = 12 ])
}

# need_packages PACKAGE...
# On Debian 12, installs those that are missing, and fails if it cannot. Elsewhere packages have other names,
# so it lists them and lets the caller go on. All that it prints goes to stderr.
need_packages() {
    if ! is_debian_12; then
        echo "This needs what Debian calls: $*" >&2
        return 0
    fi

    local package missing="" sudo=""
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0

    if [ "$(id -u)" != 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing. As root, run: apt-get install$missing" >&2
            return 1
        fi
        sudo=sudo
    fi
    echo "Installing missing packages${sudo:+ with sudo}:$missing" >&2
    # One unreachable source fails the update, although the others may have all that is needed.
    $sudo apt-get update -qq >&2 || true
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        -o DPkg::Lock::Timeout=120 $missing >/dev/null
}

# Installs the tools of package-lock.json in node_modules, unless they are there.
need_node_modules() {
    # A Node from elsewhere has its own npm, and conflicts with Debian's.
    command -v npm >/dev/null || need_packages npm
    cmp -s package-lock.json node_modules/.installed && return 0
    echo "Installing the pages' tools in node_modules" >&2
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2 &&
        cp package-lock.json node_modules/.installed
}

# Makes new build folders use Ninja where there is one. A folder that exists keeps its generator.
prefer_ninja() {
    if command -v ninja >/dev/null; then
        export CMAKE_GENERATOR="${CMAKE_GENERATOR:-Ninja}"
    fi
}

core_count() {
    getconf _NPROCESSORS_ONLN
}
