// What lets a run live on one host of many, and move to another.
import { QuintetError } from './errors.js';
import type { RunSpec } from './spec.js';

/** A repository that each host mirrors for itself. */
export interface Remote {
  url: string;
  /** The git URL to which checkpoints are pushed. Without one, the run cannot leave its host. */
  checkpoints: string | null;
  /** Whose commit it is. */
  author: { name: string; email: string };
}

/** A host's right to a run and its sub-issues. A higher epoch fences every lower one out. */
export interface Lease {
  host: string;
  epoch: number;
  /** The host's home, in which the checkouts are. */
  home: string;
}

export function canMove({ fleet, repo }: RunSpec): boolean {
  return fleet !== null && Boolean(repo.remote?.checkpoints);
}

/**
 * A host that vanishes leaves its polls open, and each holds up one workflow task for this long.
 * A lead keeps Temporal's default, because its history may take seconds to replay.
 */
export function workflowTaskSeconds(spec: RunSpec): number {
  return canMove(spec) && !spec.split ? 5 : 10;
}

/** The host is shutting down, or the run has been given to another. */
export const HOST_LEFT = 'HostLeft';

export class HostLeftError extends QuintetError {
  override name = HOST_LEFT;
}

/** The run's hosts cannot do its work until a person has mended something. */
export const HOST_TROUBLE = 'HostTrouble';

export class HostTroubleError extends QuintetError {
  override name = HOST_TROUBLE;
}

const SCP_LIKE = /^(?:[\w.-]+@)?([\w-]+(?:\.[\w-]+)*):(?!\/\/)(.+)$/;
const WITH_SCHEME = /^(https?|ssh|git|file):\/\/(?:[^/@#?\\]*@)?([^/]*)\/(.+)$/i;

export function isGitUrl(text: string): boolean {
  return WITH_SCHEME.test(text) || (SCP_LIKE.test(text) && !/^-|::/.test(text));
}

/** One name for all the ways to write a repository's URL: `example.com/team/app`. */
export function repositoryName(urlOrPath: string): string {
  const [host = '', rest = urlOrPath] =
    WITH_SCHEME.exec(urlOrPath)?.slice(2) ?? SCP_LIKE.exec(urlOrPath)?.slice(1) ?? [];
  const parts = rest.replace(/(\.git)?\/*$/, '').split('/');
  return [host.toLowerCase(), ...parts.filter(Boolean)].join('/');
}

/** Whether a repository is among `listed`. An entry that ends in `/*` stands for all below it. */
export function isListed(urlOrPath: string, listed: string[]): boolean {
  const name = repositoryName(urlOrPath);
  // A server may resolve dots, spelled out or escaped, to a place outside the entry.
  if (/(^|\/)\.\.(\/|$)|[%\\?#]/.test(name)) return listed.includes(urlOrPath);
  return listed.some((entry) => {
    const wanted = isGitUrl(entry) ? repositoryName(entry) : entry.replace(/(\.git)?\/*$/, '');
    return wanted.endsWith('/*') ? name.startsWith(wanted.slice(0, -1)) : name === wanted;
  });
}
