#!/usr/bin/env bash
# The same bits everywhere: builds hashes.c for every target, and compares what each prints with
# expected.txt. A change to that file means that old recordings no longer replay alike.
set -euo pipefail
source "$(dirname "$0")/../../scripts/setup.sh"
source "$root/tests/support/shell.sh"
cd "$root"

install_packages clang gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user gcc-mingw-w64-x86-64-win32 wine wine64 \
    emscripten nodejs

# Only this header, since the host's others would shadow each target's own.
mkdir -p build/cross/include
cp /usr/include/{xxhash,zstd,zstd_errors}.h build/cross/include

# zstd for the other targets: Debian's for arm64, through a package list of its own, and conda-forge's for Windows.
arm=$root/build/cross/arm64
if [[ ! -e $arm/usr ]]; then
    mkdir -p "$arm/lists/partial"
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
         -o Dir::State::Lists="$arm/lists" -o Dir::Cache="$arm")
    (cd "$arm" && "${apt[@]}" update && "${apt[@]}" download libzstd-dev:arm64 && dpkg -x libzstd-dev_*.deb .)
fi
CONDA_OVERRIDE_WIN=10 install_from_conda zstd --platform win-64
windows=$root/build/conda/zstd/Library/bin

export NODE_PATH=/usr/share/nodejs WINEDEBUG=-all WINEPREFIX=$root/build/cross/wine WINEPATH=$windows LC_ALL=C.UTF-8

# check NAME LAUNCHER SUFFIX [CMAKE FLAGS]
check() {
    local name=$1 suffix=$3 launcher
    read -ra launcher <<<"$2"
    shift 3
    build "cross/$name" hashes -DCMAKE_BUILD_TYPE=None -DRETICK_SDL2=OFF -DRETICK_SDL3=OFF -DRETICK_WERROR=ON \
        -DRETICK_TOOL=OFF -DRETICK_NET=OFF -DRETICK_XXHASH_DIR="$root/build/cross/include" -DRETICK_zstd_DIR="$root/build/cross/include" "$@"
    "${launcher[@]}" "build/cross/$name/tests/hashes$suffix" | tr -d '\r' | diff tests/cross/expected.txt -
    echo "$name agrees"
}

# exchange NAME LAUNCHER SUFFIX: each side verifies what the other has recorded.
exchange() {
    local launcher here=build/cross/gcc-native/examples/pasture there=build/cross/$1/examples/pasture$3 file="build/cross/a file é 日本.rtk"
    read -ra launcher <<<"$2"
    quietly cmake --build build/cross/gcc-native --target pasture
    quietly cmake --build "build/cross/$1" --target pasture
    quietly "$here" --headless --autoplay --ticks 200 --record "$file" --force
    quietly "${launcher[@]}" "$there" --replay "$file" --verify
    quietly "${launcher[@]}" "$there" --headless --autoplay --ticks 150 --record "$file" --force
    gives 0 "tick=150 " "$here" --replay "$file" --verify
    echo "$1 exchanges recordings"
}

for compiler in gcc clang; do
    check $compiler-O0 env "" -DCMAKE_C_COMPILER=$compiler -DCMAKE_C_FLAGS=-O0
    check $compiler-native env "" -DCMAKE_C_COMPILER=$compiler -DCMAKE_C_FLAGS="-O3 -march=native"
done
check aarch64 "qemu-aarch64 -L /usr/aarch64-linux-gnu" "" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_C_FLAGS=-O3 -DRETICK_zstd_LIBRARY="$arm/usr/lib/aarch64-linux-gnu/libzstd.a"
exchange aarch64 "qemu-aarch64 -L /usr/aarch64-linux-gnu" ""
check windows wine .exe -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc -DCMAKE_C_FLAGS=-O3 \
    -DRETICK_zstd_LIBRARY="$windows/zstd.dll"
exchange windows wine .exe
wineserver --wait
check wasm "node --no-experimental-fetch" .js -DRETICK_RECORDING=OFF -DCMAKE_C_FLAGS=-O2 -DCMAKE_EXE_LINKER_FLAGS=-sALLOW_MEMORY_GROWTH \
    -DCMAKE_TOOLCHAIN_FILE=/usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake
