#!/bin/sh
# The git tree of the current folder, worked out with nothing of Quintet's.
export GIT_DIR="$CHAOS_RUN/../witness.git" GIT_WORK_TREE=. GIT_INDEX_FILE="$CHAOS_RUN/index.$$"
"$CHAOS_GIT" add --all && "$CHAOS_GIT" write-tree
