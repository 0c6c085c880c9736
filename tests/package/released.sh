#!/usr/bin/env bash
# The examples and the starter of release 0.1 compile unchanged, and give the hashes that they gave then.
# Usage: released.sh, with pkg-config set to find an installed Retick.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
source "$root/tests/support/shell.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
release=34130cf

if ! git -C "$root" cat-file -e "$release^{commit}" 2>/dev/null; then
    echo "This copy lacks the history with commit $release, so the released examples are not tried." >&2
    exit 0
fi
git -C "$root" archive $release examples starter | tar -C "$work" -x
cd "$work"

# compile NAME PACKAGE SOURCE...
compile() {
    local found flags
    found=$(pkg-config --cflags --libs "$2")
    read -ra flags <<<"$found"
    cc -O1 -Werror=implicit-function-declaration -Werror=incompatible-pointer-types "${@:3}" "${flags[@]}" -o "$1"
}
for game in boids pasture pong swarm; do compile $game retick-sdl2 examples/$game/*.c; done
for game in jump cards; do compile $game retick-tml examples/$game.c; done
compile stars retick-sdl2 starter/game.c
compile embed retick examples/embed.c

while read -r game hash; do
    case $game in
    jump) run=(env RETICK_OPTIONS="--headless --ticks 100" SDL_VIDEODRIVER=dummy ./jump) ;;
    stars) run=(./stars --headless --ticks 100) ;;
    *) run=("./$game" --headless --autoplay --ticks 100) ;;
    esac
    same "$hash" "$(last_line "${run[@]}")"
done <"$root/tests/package/released.txt"
gives 0 "2 s  height 291" ./embed <<<$'0\n0'
