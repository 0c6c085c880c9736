#!/usr/bin/env bash
# The same bits everywhere: builds hashes.c for every target, and compares what each prints with
# expected.txt. A change to that file means that old recordings no longer replay alike.
set -euo pipefail
source "$(dirname "$0")/../../scripts/setup.sh"
cd "$root"

install_packages clang gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user gcc-mingw-w64-x86-64-win32 wine wine64 \
    emscripten nodejs

# Only this header, since the host's others would shadow each target's own.
mkdir -p build/cross/include
cp /usr/include/xxhash.h build/cross/include

export NODE_PATH=/usr/share/nodejs WINEDEBUG=-all WINEPREFIX=$root/build/cross/wine

# check NAME LAUNCHER SUFFIX [CMAKE FLAGS]
check() {
    local name=$1 suffix=$3 launcher
    read -ra launcher <<<"$2"
    shift 3
    build "cross/$name" hashes -DCMAKE_BUILD_TYPE=None -DRETICK_SDL2=OFF -DRETICK_SDL3=OFF -DRETICK_WERROR=ON \
        -DRETICK_XXHASH_DIR="$root/build/cross/include" "$@"
    "${launcher[@]}" "build/cross/$name/tests/hashes$suffix" | tr -d '\r' | diff tests/cross/expected.txt -
    echo "$name agrees"
}

for compiler in gcc clang; do
    check $compiler-O0 env "" -DCMAKE_C_COMPILER=$compiler -DCMAKE_C_FLAGS=-O0
    check $compiler-native env "" -DCMAKE_C_COMPILER=$compiler -DCMAKE_C_FLAGS="-O3 -march=native"
done
check aarch64 "qemu-aarch64 -L /usr/aarch64-linux-gnu" "" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_C_FLAGS=-O3
check windows wine .exe -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc -DCMAKE_C_FLAGS=-O3
wineserver --wait
check wasm "node --no-experimental-fetch" .js -DCMAKE_C_FLAGS=-O2 -DCMAKE_EXE_LINKER_FLAGS=-sALLOW_MEMORY_GROWTH \
    -DCMAKE_TOOLCHAIN_FILE=/usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake
