#!/bin/sh
# An agent that costs next to nothing, so that the benchmark measures Quintet.
request=$(cat)
result() { printf '{"type":"result","output":%s}\n' "$1"; }
item() { printf '{"item":%s,"pass":true,"note":"Seen."}' "$1"; }

# Cutting a string at a pattern takes a shell quadratic time when the pattern is not there.
case $request in
*'"key":"'*) key=${request#*'"key":"'} && key=${key%%'"'*} ;;
*) key=${BENCH_FILE:-change} ;;
esac
[ -z "$BENCH_SLEEP" ] || sleep "$BENCH_SLEEP"

# Some benchmarks hold a role, and watch for its starts.
case $request in
*"\"role\":\"$BENCH_HOLD_ROLE\""*) echo >>"$BENCH_HOLD" && sleep 600 ;;
esac

case $request in
*'"role":"lead"'*) result '{"approve":true}' ;;
*'"role":"explorer"'*)
  [ -z "$BENCH_FIRST_TURN" ] || echo >"$BENCH_FIRST_TURN"
  result '{"summary":"Small."}' ;;
*'"role":"planner"'*)
  result '{"description":"Add a file","goal":"A file.","steps":[{"id":"1","text":"Write it."}],"acceptance":["It exists."]}' ;;
*'"role":"implementer"'*)
  echo changed >"$key.txt"
  [ -z "$BENCH_LINES" ] || seq -f "Line %.0f, added by $$" "$BENCH_LINES" >"$key.txt"
  result '{"summary":"Done.","steps":[{"id":"1","status":"done"},{"id":"s1","status":"done"}],"commitMessage":"feat: add a file"}' ;;
*'"role":"reviewer"'*)
  result "{\"verdict\":\"approved\",\"summary\":\"Sound.\",\"checklist\":[$(for n in 1 2 3 4 5 6 7 8; do item $n && printf ,; done; item 9)]}" ;;
esac
