// What the jobs on a pull request's head amount to.
import type { Job } from './facts.js';

export interface CiVerdict {
  /** Red here, and not on the base. */
  failed: Job[];
  /** Red on the base as well, so no fault of the change. */
  inherited: Job[];
  /** The names of those that have no result yet. */
  awaited: string[];
  isGreen: boolean;
}

/** `onBase` has the base's jobs, the newest first: a job may still be running on its tip. */
export function judgeCi(jobs: Job[], onBase: Job[], required?: string[]): CiVerdict {
  const isRedOnBase = ({ name }: Job) =>
    onBase.find((job) => job.name === name && job.state !== 'pending')?.state === 'failed';
  const red = jobs.filter(({ state }) => state === 'failed');
  const awaited = [
    ...jobs.flatMap(({ name, state }) => (state === 'pending' ? name : [])),
    ...(required ?? []).filter((name) => !jobs.some((job) => job.name === name)),
  ];
  // Just after a push, a commit has no jobs at all.
  const hasReported = jobs.length > 0 || required !== undefined;
  return {
    failed: red.filter((job) => !isRedOnBase(job)),
    inherited: red.filter(isRedOnBase),
    awaited,
    isGreen: hasReported && red.length === 0 && awaited.length === 0,
  };
}
