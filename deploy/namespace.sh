#!/bin/sh
# Makes the namespace, or sets its retention. It is safe to run again.
set -eu

namespace() {
  temporal operator namespace "$@" --namespace "$TEMPORAL_NAMESPACE"
}

# Tries for a minute. The last try shows its error.
patiently() {
  for _ in $(seq 60); do
    "$@" >/dev/null 2>&1 && return
    sleep 1
  done
  "$@"
}

# The server's port opens before it can answer.
patiently temporal operator namespace list

if namespace describe >/dev/null 2>&1; then
  namespace update --retention "$RETENTION"
else
  namespace create --retention "$RETENTION"
fi

# The server denies a new namespace for a moment, and workers start when this job ends.
patiently temporal workflow count
