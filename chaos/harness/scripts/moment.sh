#!/bin/sh
# moment NAME: counts a moment of a run. If a trap is set for this passing, it tells the driver and
# stands still until the driver has struck. The driver finds it by the trap's path in its command
# line, because a confined process does not know its own id on the machine.
[ -n "$CHAOS_RUN" ] && [ -n "$QUINTET_PROCESS$CHAOS_CLIENT" ] || exit 0
set -C
n=1
until { true >"$CHAOS_RUN/passed/$1.$n"; } 2>/dev/null; do n=$((n + 1)); done
[ -e "$CHAOS_RUN/traps/$1.$n" ] || exit 0
echo "$CHAOS_LOCK" >|"$CHAOS_RUN/$1.$n"
exec sh -c 'mv "$1" "$CHAOS_RUN/sprung/"; while [ -e "$0" ]; do sleep 0.05; done' \
  "$CHAOS_RUN/traps/$1.$n" "$CHAOS_RUN/$1.$n"
