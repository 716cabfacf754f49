#!/bin/sh
# The git and process work of one run, with no durability: two checkouts, four turns, a check, a commit.
set -e
agent=$1 dir=$2
turn() { printf '{"role":"%s"}' "$1" | "$agent" >/dev/null; }

git worktree add --quiet -b "plain/${dir##*/}" "$dir/work"
git worktree add --quiet --detach "$dir/verify"
cd "$dir/work"
turn explorer
turn planner
turn implementer
git add --all
git diff --cached >/dev/null
turn reviewer
git -C "$dir/verify" read-tree --reset -u "$(git write-tree)"
(cd "$dir/verify" && sh -c true)
git commit --quiet --message 'feat: add a file'
