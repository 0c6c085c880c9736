#!/usr/bin/env bash
# The aquarium's command line, with no display. Usage: aquarium.sh AQUARIUM
set -euo pipefail
source "$(dirname "$0")/../support/shell.sh"
unset DISPLAY WAYLAND_DISPLAY
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
run=("$1" --headless --autoplay)

long=$(last_line "${run[@]}" --ticks 200 --threads 1 --record "$work/run.rtk")
same "$long" "$(last_line "${run[@]}" --ticks 200 --threads 3 --check)"
verifies "$long" "$1" --replay "$work/run.rtk" --verify
short=$(last_line "${run[@]}" --ticks 37)
same "$short" "$(last_line "${run[@]}" --ticks 90 --seek 37)"
reseeded=$(last_line "${run[@]}" --ticks 37 --seed 2)
[[ $reseeded == "tick=37 "* && $reseeded != "$short" ]] || fail "the aquarium ignores its seed"

gives 0 "--fish*--headless" "$1" --help
refused "no display*--headless" "$1" --ticks 1 --record "$work/never.rtk"
[[ ! -e $work/never.rtk ]] || fail "a recording was begun with no display"

libraries=$(ldd "$1")
symbols=$(nm "$1")
[[ $libraries == *glfw* && $symbols == *rtk_debugger_draw* ]] || fail "ldd and nm should list what it links"
[[ $libraries != *SDL* && $symbols != *SDL_* && $symbols != *rtk_app_* ]] || fail "the aquarium links SDL or the runner"
