#!/usr/bin/env bash
# Installs Retick, static and shared, moves the installation, and builds programs against it.
# --all adds the TML cases that measure the wall clock.
set -euo pipefail
source "$(dirname "$0")/../../scripts/setup.sh"

export SDL_AUDIODRIVER=dummy
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
sdl3=$root/build/conda/sdl3

for shared in OFF ON; do
    prefix=$work/moved-$shared
    build "package-$shared" all -DBUILD_SHARED_LIBS=$shared -DRETICK_EXAMPLES=OFF -DCMAKE_INSTALL_LIBDIR=lib \
        -DRETICK_SDL2=ON -DRETICK_SDL3=ON -DSDL3_DIR="$sdl3/lib/cmake/SDL3"
    quietly cmake --install "$root/build/package-$shared" --prefix "$work/prefix"
    mv "$work/prefix" "$prefix"
    cp "$sdl3/lib/pkgconfig/sdl3.pc" "$prefix/lib/pkgconfig"
    "$prefix/bin/retick" info "$root/tests/recordings/pong-1.rtk" >/dev/null
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib

    quietly cmake -S "$root/tests/package" -B "$work/user-$shared" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" \
        -DSDL3_DIR="$sdl3/lib/cmake/SDL3"
    quietly cmake --build "$work/user-$shared"
    for program in "$work/user-$shared"/{rewind_c,rewind_cpp}; do "$program"; done
    for program in "$work/user-$shared"/pong_sdl{2,3}; do SDL_VIDEODRIVER=dummy "$program" --ticks 3; done

    read -ra flags <<<"$(pkg-config --cflags --libs retick)"
    cc -std=c11 "$root/tests/package/rewind.c" "${flags[@]}" -o "$work/rewind"
    "$work/rewind"
    for version in 2 3; do
        read -ra flags <<<"$(pkg-config --cflags --libs retick-sdl$version)"
        cc "$root"/examples/pong/*.c "${flags[@]}" -o "$work/pong"
        SDL_VIDEODRIVER=dummy "$work/pong" --ticks 3
    done
    read -ra flags <<<"$(pkg-config --cflags --libs retick-tml)"
    cc -O2 -DNDEBUG "$root/tests/tml_contract.c" "${flags[@]}" -o "$work/tml_contract"
    SDL_POLL_SENTINEL=1 quietly bash "$root/tests/tml_contract.sh" "$work/tml_contract" "$@"
    quietly bash "$root/tests/tml_contract.sh" "$work/user-$shared/tml_contract" "$@"
done
echo "The installed package works, static and shared."
