#!/bin/sh
# moment NAME PID: counts a moment of a run. If a trap is set for this passing, it tells the driver
# which process is there, and stands still until the driver has struck.
[ -n "$CHAOS_RUN" ] && [ -n "$QUINTET_PROCESS" ] || exit 0
set -C
n=1
until { true >"$CHAOS_RUN/passed/$1.$n"; } 2>/dev/null; do n=$((n + 1)); done
[ -e "$CHAOS_RUN/traps/$1.$n" ] || exit 0
printf '%s\n%s\n' "$2" "$CHAOS_LOCK" >"$CHAOS_RUN/$1.$n"
mv "$CHAOS_RUN/$1.$n" "$CHAOS_RUN/sprung/"
while [ -e "$CHAOS_RUN/traps/$1.$n" ]; do sleep 0.05; done
