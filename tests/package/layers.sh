#!/usr/bin/env bash
# Builds Retick and its examples with each optional layer left out. What is left must work, and asking for what is
# gone must give a clear error. Usage: layers.sh
set -euo pipefail
source "$(dirname "$0")/../../scripts/setup.sh"
source "$root/tests/support/shell.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
built=$root/build/layers
pong=("$built/examples/pong" --headless --autoplay --ticks 100)

# One folder serves all the builds, so that each compiles only what differs.
build_without() {
    local layer settings=()
    for layer in RECORDING NET HEAP DEBUGGER PLAYER; do
        settings+=("-DRETICK_$layer=$([[ $layer == "$1" ]] && echo OFF || echo ON)")
    done
    rm -f "$built"/examples/{pong,embed,jump,aquarium}
    build layers all -DCMAKE_BUILD_TYPE=None -DRETICK_TESTS=OFF -DRETICK_WERROR=ON "${settings[@]}"

    # The installed package must ask for nothing that was left out.
    rm -rf "$work/prefix" "$work/user"
    quietly cmake --install "$built" --prefix "$work/prefix"
    quietly cmake -S "$root/tests/package" -B "$work/user" -G Ninja -DLANGUAGE=C -DCMAKE_PREFIX_PATH="$work/prefix"
    quietly cmake --build "$work/user" --target rewind
    "$work/user/rewind"
    symbols=$(nm "$built/libretick.a" 2>/dev/null)
}
lacks() { [[ $symbols != *"$1"* ]] || fail "the library should have no $1"; }

build_without NET
lacks enet_
lacks sodium_
hash=$(last_line "${pong[@]}" --record "$work/pong.rtk")
verifies "$hash" "$built/examples/pong" --replay "$work/pong.rtk" --verify
refused "built without netplay" "${pong[@]}" --host 127.0.0.1:0

build_without RECORDING
lacks ZSTD_
same "$hash" "$(last_line "${pong[@]}" --ticks 200 --seek 100 --check)"
refused "built without recordings" "${pong[@]}" --record "$work/new.rtk"
refused "built without recordings" "${pong[@]}" --save "$work/new.rtk"
refused "built without recordings" "${pong[@]}" --load "$work/pong.rtk"
refused "built without recordings" "$built/examples/pong" --replay "$work/pong.rtk" --verify
[[ ! -e $built/examples/embed ]] || fail "embed needs recordings, and should have been skipped"

build_without HEAP
lacks "T rtk_heap_"
same "$hash" "$(last_line "${pong[@]}" --ticks 200 --seek 100 --check)"
gives 1 "RETICK_HEAP" cmake -S "$root/tests/heap/libraries" -B "$work/libraries" -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix"

build_without DEBUGGER
lacks rtk_canvas_
lacks rtk_debugger_
[[ $symbols == *"T rtk_player_frame"* && ! -e $built/examples/pong ]] || fail "there should be a player, and no pong"

build_without PLAYER
lacks rtk_player_
gives 0 "1 s  height 297" "$built/examples/embed" <<<0
echo "Each layer can be left out."
