# Checks for the tests that are shell scripts. Sourced, not run.

fail() { echo "FAIL: $*" >&2; exit 1; }
last_line() { "$@" | tail -n 1; }
same() { [[ $1 =~ ^tick=[0-9]+\ hash=[0-9a-f]{16}$ && $1 == "$2" ]] || fail "'$1' and '$2' should be one hash line"; }

# gives STATUS PATTERN COMMAND...: the pattern is a glob, and is looked for in stdout and stderr.
gives() {
    local wanted=$1 pattern=$2 status=0 output
    shift 2
    output=$("$@" 2>&1) || status=$?
    # shellcheck disable=SC2053
    [[ $status == "$wanted" && $output == *$pattern* ]] || fail "$* gave $status: ${output:0:2000}"
}
refused() { gives 2 "$@"; }
