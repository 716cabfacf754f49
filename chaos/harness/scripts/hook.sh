#!/bin/sh
# Every hook of the repository.
case ${0##*/}:$1 in
  pre-commit:*)
    # As a formatter does: the commit then has a tree that nobody has judged.
    if [ -e untidy ]; then "$CHAOS_GIT" mv untidy tidy; fi
    moment pre-commit
    ;;
  reference-transaction:prepared) moment mid-commit ;;
  post-commit:*) moment post-commit ;;
esac
