#!/bin/sh
# The project's one check. It records which tree it judged, and how.
moment check $$
if [ -n "$(find . -name broken)" ]; then passed=false; else passed=true; fi
echo "{\"tree\":\"$(tree)\",\"passed\":$passed}" >>"$CHAOS_RUN/checks.jsonl"
$passed
