#!/usr/bin/env bash
# Usage: must_not_compile.sh COMPILER [FLAGS]
set -euo pipefail
here=$(dirname "$0")
compile() { "${compiler[@]}" -fsyntax-only -I"$here/../../include" -DMISTAKE="$1" "$here/must_not_compile.c"; }

compiler=("$@")
compile 0
for mistake in $(grep -oP 'MISTAKE == \K[0-9]+' "$here/must_not_compile.c"); do
    if compile "$mistake" 2>/dev/null; then
        echo "FAIL: mistake $mistake compiles" >&2
        exit 1
    fi
done
