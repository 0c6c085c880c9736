#!/usr/bin/env bash
# retick_rewindable() with each compiler and generator, and what it refuses.
# Usage: rewindable.sh, with CMAKE_PREFIX_PATH set to find an installed Retick.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
source "$root/tests/support/shell.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
project="$work/a project" built="$work/its build"
cp -r "$root/tests/heap/libraries" "$project"

# CMake wraps its messages.
configure() {
    rm -rf "$built"
    cmake -S "$project" -B "$built" "$@" 2>&1 | tr -s ' \n' ' '
}
build() { cmake --build "$built" -j 2 "$@"; }

# rewinds GENERATOR C_COMPILER CXX_COMPILER FLAGS [CMAKE FLAGS]: it gives $sum, as the plain program does.
rewinds() {
    gives 0 "" configure -G "$1" -DCMAKE_C_COMPILER="$2" -DCMAKE_CXX_COMPILER="$3" -DCMAKE_{C,CXX}_FLAGS="$4" "${@:5}"
    local output
    output=$(build --target both 2>&1) || fail "$* does not build: $output"
    [[ $output != *warning* ]] || fail "$* warns: $output"
    if [[ -z ${sum:-} ]]; then
        gives 0 "" build --target plain
        sum=$("$built/plain")
    fi
    gives 0 "$sum" setarch "$(uname -m)" -R "$built/both"
}

rewinds Ninja gcc g++ "-O0 -Wall -Wextra -fcommon -fno-pie -no-pie" -DCMAKE_CXX_STANDARD=20
gives 134 "ledger is rewindable*no heap*rtk_heap_adopt(heap, &ledger_globals)" "$built/both" early
sed -i 's/^#ifdef OWN_OPERATORS/#ifndef OWN_OPERATORS/' "$project/both.cpp"
gives 0 "" build --target both
gives 134 "has its own operator delete*ACCEPT operators" "$built/both"
cp "$root/tests/heap/libraries/both.cpp" "$project"
rewinds Ninja clang clang++ "-O1 -fPIC -fsanitize=address,undefined -fno-sanitize-recover=all"
rewinds "Unix Makefiles" gcc g++ "-O2 -flto -D_FORTIFY_SOURCE=2 -fdata-sections -ffunction-sections -Wl,--gc-sections" \
    -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=gold

# A changed source reaches the program, and what it uses is named.
cat >>"$project/ledger.c" <<'END'
#include <time.h>
_Thread_local int depth;
long roll(void) { return rand() + time(NULL) + clock() + depth + !getenv("A") + !fopen("a", "r"); }
END
sed -i 's/rate = 31/rate = 33/' "$project/ledger.c"
gives 0 $'ledger uses what cannot rewind:\n    time: clock, time\n    random: rand\n    thread-locals: depth
    files: fopen\n    environment: getenv\nKeep' build --target both
changed=$("$built/both")
[[ $changed != "$sum" ]] || fail "the program has kept the old library"
sed -i 's/rewindable(ledger)/rewindable(ledger ACCEPT clock random depth files getenv)/' "$project/CMakeLists.txt"
gives 0 $'rewind:\n    time: time\nKeep' build --target both

# refuses PATTERN CODE [CMAKE FLAGS]: the code makes the target x.
refuses() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(refused C)' 'find_package(retick REQUIRED)' "$2" \
        'retick_rewindable(x)' >"$project/CMakeLists.txt"
    gives 1 "$1" configure -G Ninja "${@:3}"
}
imported="add_library(x STATIC IMPORTED)
set_property(TARGET x PROPERTY IMPORTED_LOCATION $work/x.a)"
refuses "needs a static library*SHARED_LIBRARY" "add_library(x SHARED ledger.c)"
refuses "needs objcopy" "add_library(x STATIC ledger.c)" -DRETICK_OBJCOPY="$work/none"
for compiler in gcc clang; do
    $compiler -flto -c "$project/ledger.c" -o "$work/x.o"
    ar rc "$work/x.a" "$work/x.o"
    refuses "link-time optimisation" "$imported"
done
