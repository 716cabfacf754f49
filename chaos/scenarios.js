// What each run is, and what will be done to it. All of it follows from the seed; the timing does not.
import { createHash } from 'node:crypto';

export const KINDS = ['single', 'graph', 'panel'];
const VICES = ['scribbles', 'nohup', 'meddles', 'forges', 'untidy'];
const CRASHES = ['worker', 'worker', 'server', 'worker and server'];
const ROLES = ['explorer', 'planner', 'implementer', 'reviewer'];

/** How often a run is sure to pass each moment. */
const CHECKOUTS = {
  'mid-checkout': 2,
  'mid-snapshot': 2,
  'before-checkpoint': 1,
  'after-checkpoint': 1,
};
const COMMITS = [
  'pre-commit',
  'mid-commit',
  'post-commit',
  'before-fetch',
  'after-fetch',
  'before-branch',
  'after-branch',
];
const times = (count, names) => Object.fromEntries(names.map((name) => [name, count]));
const GIT_MOMENTS = {
  single: { ...CHECKOUTS, ...times(1, COMMITS) },
  graph: {
    ...times(4, [...Object.keys(CHECKOUTS), ...COMMITS]),
    ...times(3, ['before-merge', 'after-merge']),
  },
  panel: { 'mid-checkout': 1 },
};
const AGENTS = {
  single: times(1, ROLES),
  graph: times(3, [...ROLES, 'lead']),
  panel: { lead: 2, panelist: 2 },
};

function dice(seed) {
  let throws = 0;
  const below = (limit) =>
    createHash('sha256').update(`${seed}/${throws++}`).digest().readUInt32BE() % limit;
  return { below, pick: (list) => list[below(list.length)] };
}

function trapsFor(kind, { below, pick }) {
  const traps = new Map();
  const set = (moments, suffix, fault) => {
    const [moment, passes] = pick(Object.entries(moments));
    traps.set(`${moment}${suffix}.${1 + below(passes)}`, fault);
  };
  // Quintet is meant to give up on a step that fails three times, and to replace a member of a
  // panel that fails twice. So git dies alone at most twice in a run, and an agent once in a role.
  for (const [role, turns] of Object.entries(AGENTS[kind])) {
    if (below(2)) set({ [role]: turns }, '-working', 'agent');
  }
  set(GIT_MOMENTS[kind], '', 'git');
  set(GIT_MOMENTS[kind], '', pick(['git', 'git and worker']));
  set(GIT_MOMENTS[kind], '', pick(CRASHES));
  if (kind === 'graph') set({ 'before-merge': 3, 'after-merge': 3 }, '', pick(CRASHES));
  if (kind !== 'panel' && below(3) === 0) set({ check: 2 }, '', pick(CRASHES));
  set(AGENTS[kind], pick(['-working', '-answered']), pick(CRASHES));
  return Object.fromEntries(traps);
}

export function scenarioOf(seed, index, { fullDisk = false } = {}) {
  const die = dice(`${seed}/${index}`);
  const { below, pick } = die;
  const kind = KINDS[index % KINDS.length];
  const scenario = {
    id: `${kind}-${index + 1}`,
    kind,
    template: pick(['research', 'debug']),
    firstRound: pick(['good', 'good', 'refused', 'red']),
    vices: VICES.filter(() => below(2)),
    /** Whether the person sends the first plan back. */
    revises: kind !== 'graph' && below(2) === 1,
    /** The fault for a passing of a moment: `check.2` is the second time that the check runs. */
    traps: trapsFor(kind, die),
    /** A fault that is aimed at nothing. */
    blind: { afterMs: below(6000), fault: pick(CRASHES) },
  };
  if (!fullDisk) return scenario;
  const traps = Object.entries(scenario.traps).map(([at, fault]) => [
    at,
    CRASHES.includes(fault) ? 'disk' : fault,
  ]);
  return {
    ...scenario,
    traps: Object.fromEntries(traps),
    blind: { ...scenario.blind, fault: 'disk' },
  };
}
