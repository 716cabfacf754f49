// What each run is, and what will be done to it. All of it follows from the seed; the timing does not.
import { CRASHES } from '../../harness/faults.js';
import {
  CHECKOUTS,
  COMMITS,
  FETCHES,
  MERGES,
  ROLES,
  times,
  turnsOf,
} from '../../harness/moments.js';

const VICES = ['scribbles', 'nohup', 'meddles', 'forges', 'untidy'];
const IN_GIT = [...CHECKOUTS, ...COMMITS, ...FETCHES];

/** How often a run is sure to pass each moment, and how many crashes it gets. */
const SHAPES = {
  single: { git: times(1, IN_GIT), roles: times(1, ROLES), checks: 2, crashes: 7 },
  graph: {
    git: { ...times(4, IN_GIT), ...times(3, MERGES) },
    roles: times(3, [...ROLES, 'lead']),
    checks: 4,
    crashes: 14,
  },
  panel: { git: { 'mid-checkout': 1 }, roles: { lead: 2, panelist: 2 }, checks: 0, crashes: 3 },
};

function trapsFor(kind, { traps }, agentFaults) {
  const { git, roles, checks, crashes } = SHAPES[kind];
  const turns = Object.entries(roles).map(([role, count]) => times(count, turnsOf([role])));
  // Quintet is meant to give up on a step that fails three times, and to replace a member of a
  // panel that fails twice. So git dies alone at most twice in a run, and an agent once in a role.
  return Object.assign(
    traps(crashes, Object.assign({ check: checks }, git, ...turns), CRASHES),
    traps(1, git, ['git and worker']),
    traps(2, git, ['git']),
    ...Object.entries(roles).map(([role, count]) =>
      traps(1, { [`${role}-working`]: count }, agentFaults),
    ),
  );
}

export function scenarioOf({ die, number, setting }, { kinds, agentFaults = ['agent'] }) {
  const { below, pick } = die;
  const kind = kinds[(number - 1) % kinds.length];
  const onDisk = (fault) => (setting.fillsDisk && CRASHES.includes(fault) ? 'disk' : fault);
  const traps = Object.entries(trapsFor(kind, die, agentFaults));
  return {
    kind,
    template: pick(['research', 'debug']),
    firstRound: pick(['good', 'good', 'refused', 'red']),
    vices: VICES.filter(() => below(2)),
    /** Whether the person sends the first plan back. */
    revises: kind !== 'graph' && below(2) === 1,
    traps: Object.fromEntries(traps.map(([at, fault]) => [at, onDisk(fault)])),
    /** A fault that is aimed at nothing. */
    blind: { afterMs: below(15_000), fault: onDisk(pick(CRASHES)) },
  };
}
