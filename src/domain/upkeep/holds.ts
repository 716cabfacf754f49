// Which runs and refs must stay.
import { forgeOf } from '../forge/forge.js';
import { hasEnded, type RunStatus, treeOf } from '../run/status.js';
import type { Hold } from './retention.js';
import { hasArrived, isWatched } from '../landing/delivery.js';

/** Whether anything may yet work in its files. A run that has ended still tidies up until it closes. */
export function isAtWork(root: RunStatus): boolean {
  const isLanding = root.delivery?.state === 'queued' || Boolean(root.delivery?.run);
  // A watcher's next follow-up goes on from this run's conversations and attachments.
  return (
    isLanding ||
    isWatched(root.delivery) ||
    treeOf(root).some((run) => !hasEnded(run) || !run.endedAt)
  );
}

/** A run, its sub-issues and its follow-ups stay or go together. This names them. */
export const familyOf = (root: RunStatus) => root.first ?? root.id;

/** One of `refs/quintet/<id>/`, by the rest of its name. */
export interface RunRef {
  name: string;
  commit: string;
  tree: string;
}

/** Trees that a judge or a landing builds, and builds again when it needs them. */
const TRIALS = ['trial', 'joined', 'vanished'];
/** What only serves a change on its way to its branch. Any ref that is not named here stays. */
const UNTIL_LANDED = [...TRIALS, 'base', 'work', 'tester', 'merge', 'replay', 'rebased'];
/** What may go with a mirror. The run's folder has its attachments, but not a long `task`. */
const QUINTETS_OWN = [...UNTIL_LANDED, 'commit', 'diff-base', 'synced', 'attachments'];

/**
 * The refs that could go, and why they may not yet. `commitTree` is the tree of the run's commit.
 * `isDelivered` says whether the root's commit has got to where it was meant to go.
 */
export function removableRefs(
  { run, root }: { run: RunStatus; root: RunStatus },
  refs: RunRef[],
  commitTree: string | undefined,
  isDelivered = hasArrived(root.delivery),
): { refs: RunRef[]; hold?: Hold } {
  const those = (names: string[]) => refs.filter(({ name }) => names.includes(name));
  // Until then, a person may still take it.
  if (run.attempt) {
    return { refs: those(UNTIL_LANDED), hold: isDelivered ? undefined : 'notLanded' };
  }
  // What a panel or `verify` was given may be uncommitted work, of which this is the last copy.
  if (run.state === 'done' && !run.commit) return { refs: those(TRIALS) };
  const isIntegrated = (lead: RunStatus): boolean =>
    lead === run ||
    lead.children.some(
      (child) =>
        lead.subIssues.some(({ key, state }) => key === child.key && state === 'integrated') &&
        isIntegrated(child),
    );
  const work = refs.find(({ name }) => name === 'work');
  const isUnchanged = !work || work.commit === run.base;
  // A panel's base may itself be a snapshot of uncommitted work.
  if (run.state === 'rejected' && isUnchanged && !run.template) {
    return { refs: those(UNTIL_LANDED) };
  }
  let hold: Hold | undefined;
  if (run.state !== 'done') hold = 'onlyCopy';
  else if (!isDelivered || !isIntegrated(root)) {
    hold = 'notLanded';
  } else if (!commitTree || (work && work.tree !== commitTree)) hold = 'personsWork';
  return { refs: those(UNTIL_LANDED), hold };
}

/** Why a mirror that is the only home of a run's refs must stay. Its branch is judged apart. */
export function mirrorHold(
  run: RunStatus,
  refs: RunRef[],
  commitTree: string | undefined,
): Hold | undefined {
  // Its run says whether the mirror must stay.
  if (run.attempt) return undefined;
  if (run.state !== 'done' && run.state !== 'rejected') return 'onlyCopy';
  const work = refs.find(({ name }) => name === 'work');
  const isUnchanged = !work || work.tree === commitTree || work.commit === run.base;
  const isOwn = ({ name, commit }: RunRef) => QUINTETS_OWN.includes(name) || commit === run.commit;
  return isUnchanged && refs.every(isOwn) ? undefined : 'personsWork';
}

/** The commit that the run itself has pushed to the forge. */
export const pushedCommit = (run: RunStatus) => (forgeOf(run)?.pushedTo ? run.commit : null);
