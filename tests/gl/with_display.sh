#!/usr/bin/env bash
# Runs a command on a virtual display of its own, with Mesa's software renderer. Usage: with_display.sh COMMAND...
# RETICK_TEST_DISPLAY, such as :75, chooses the display; by default it is the first that is free.
set -euo pipefail

exec {number_pipe}< <(exec Xvfb ${RETICK_TEST_DISPLAY:+"$RETICK_TEST_DISPLAY"} -displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24 2>/dev/null)
server=$!
trap 'kill $server 2>/dev/null && wait $server || true' EXIT
read -r -u "$number_pipe" number || { echo "Xvfb did not start." >&2; exit 1; }

# Mesa leaks, and its threads are not built for the thread sanitizer.
unset WAYLAND_DISPLAY
DISPLAY=:$number LIBGL_ALWAYS_SOFTWARE=1 LP_NUM_THREADS=0 ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 \
    TSAN_OPTIONS=${TSAN_OPTIONS:-}:ignore_noninstrumented_modules=1 "$@"
