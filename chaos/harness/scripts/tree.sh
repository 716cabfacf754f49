#!/bin/sh
# The git tree of the current folder, worked out with nothing of Quintet's.
own=$(mktemp -d "$CHAOS_RUN/index.XXXXXX")
export GIT_DIR="$CHAOS_RUN/witness.git" GIT_WORK_TREE=. GIT_INDEX_FILE="$own/index"
"$CHAOS_GIT" add --all && "$CHAOS_GIT" write-tree
