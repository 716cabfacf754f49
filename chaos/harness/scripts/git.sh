#!/bin/sh
# Stands before git on a run's PATH, and makes moments of the commands that change something.
command='' ref='' previous=''
for word; do
  [ -z "$command" ] && [ "$previous" != -c ] && [ "$word" != -c ] && command=$word
  case $word in refs/* | +HEAD:refs/*) ref=${word#+HEAD:} ;; esac
  previous=$word
done
case $command:$ref in
  update-ref:refs/heads/*) name=branch ;;
  update-ref:*/commit | fetch:*) name=fetch ;;
  update-ref:*) name=checkpoint ;;
  merge-tree:*) name=merge ;;
  merge:*) name=forward ;;
  *) exec "$CHAOS_GIT" "$@" ;;
esac
# The lock that git is about to take. No hook runs while it is held, so the driver makes it.
CHAOS_LOCK=${ref:+$GIT_DIR/$ref.lock} moment "before-$name"
"$CHAOS_GIT" "$@"
status=$?
moment "after-$name"
exit $status
