#!/usr/bin/env bash
# Real processes on loopback. Usage: match.sh FOLDER_OF_EXAMPLES
set -euo pipefail
source "$(dirname "$0")/shell.sh"
PATH=$1:$PATH
work=$(mktemp -d)
host=
trap 'kill $host 2>/dev/null || true; rm -rf "$work"' EXIT
cd "$work"

# Sets `host` and `address`.
start_host() {
    rm -f host.err
    "$@" --host 0 >host.out 2>host.err &
    host=$!
    until grep -qs "hosting on port" host.err; do kill -0 $host && sleep 0.05; done
    address=127.0.0.1:$(sed -nE 's/.*hosting on port ([0-9]+).*/\1/p' host.err)
}

play=(pong --headless --lag 75 --loss 5 --autoplay --ticks 600 --key "a key")
start_host "${play[@]}" --record host.rtk
refused "has another key" pong --headless --join "$address" --key other
refused "the host runs pong, not pasture" pasture --headless --join "$address" --key "a key"
guest=$(last_line "${play[@]}" --join "$address" --record guest.rtk)
wait $host || fail "the host failed: $(cat host.err)"
same "$guest" "$(tail -n 1 host.out)"
[[ $guest == "tick=600 "* ]] || fail "the match ended with $guest"
for file in host guest; do same "$guest" "$(pong --replay $file.rtk --verify 2>&1)"; done

# A host with no player, which leaves first.
start_host pasture --headless --spectate --wait-for 1 --ticks 60
gives 0 "the host has left*tick=60 " pasture --headless --autoplay --join "$address"
wait $host

refused "is not ADDRESS:PORT" pong --headless --join 7777
refused "at most 2 players" pong --headless --host 0 --players 3
refused "need --host or --join" pong --headless --ticks 1 --lag 9
