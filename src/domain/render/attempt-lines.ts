// What a run's story and its gates say of its attempts.
import type { Attempt } from '../attempts/state.js';
import type { AttemptSummary } from '../attempts/status.js';
import type { RoleConfig } from '../run/spec.js';
import { lines, oneLine, plural } from '../text.js';

/** As `--attempt-agents` takes it. */
export const implementerName = ({ agent, model }: RoleConfig) =>
  model ? `${agent.name}:${model}` : agent.name;

/** Such as `proved (2 files, +9 -1)`, or `test failed (...)`. */
export function attemptOutcome({ stat, checks, proof }: AttemptSummary): string {
  const red = checks.filter(({ outcome }) => outcome !== 'passed');
  const checked = red.map(({ name, outcome }) => `${name} ${outcome}`).join(', ');
  const size = `${plural(stat.files, 'file')}, +${stat.insertions} -${stat.deletions}`;
  return `${checked || proof.grade} (${size})`;
}

export function noneFinished(all: Attempt[]): string {
  return lines(
    `None of the ${all.length} attempts has a change to choose.`,
    ...all.map(({ number, error }) => `- Attempt ${number}: ${oneLine(error ?? '', 700)}`),
  );
}
