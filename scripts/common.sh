# What the scripts share. Source it; it moves to the top of the checkout, which a script
# that lies deeper gives as `top`.
cd "${top:-$(dirname "$0")/..}" || exit

# Installs those of the Debian packages that are missing. Other systems must have them already.
need_packages() {
    command -v apt-get >/dev/null || return 0
    missing=
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    echo "Installing:$missing"
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
}

# Builds into build/. The arguments are CMake's options.
build() {
    need_packages gcc libc6-dev make cmake pkg-config llvm-19-dev libprotobuf-c-dev \
        protobuf-c-compiler
    cmake -S . -B build "$@"
    cmake --build build --parallel "$(processors)"
}

processors() {
    nproc 2>/dev/null || getconf _NPROCESSORS_ONLN
}
