#!/bin/sh
# The project's one check. It records which tree it judged, how, and whether it was confined.
moment check
if [ -n "$(find . -name broken)" ]; then passed=false; else passed=true; fi
if [ -e "$CHAOS_HIDDEN" ]; then confined=false; else confined=true; fi
echo "{\"tree\":\"$(tree)\",\"passed\":$passed,\"confined\":$confined}" >>"$CHAOS_RUN/checks.jsonl"
$passed
