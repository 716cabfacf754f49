import { isGitUrl } from '../git-url.js';
import type { Delivery } from '../landing/delivery.js';
import { hasBranch, type RunStatus } from '../run/status.js';
import { plural, shellWord, someOf } from '../text.js';

type Standing = Pick<RunStatus, 'delivery' | 'behind'>;

/** For a list. Empty when the branch is simply ready. */
export function deliveryWord({ delivery, behind }: Standing): string {
  if (delivery) return delivery.state;
  if (!behind) return '';
  return behind.conflicts.length > 0 ? 'conflicts' : 'behind';
}

export function behindText({ behind }: Standing): string {
  if (!behind) return '';
  const { onto, commits, conflicts } = behind;
  const where = conflicts.length > 0 ? `, with conflicts in ${someOf(conflicts)}` : '';
  return `${onto} has ${plural(commits, 'commit')} more${where}`;
}

export function deliveryText({ text, verified }: Delivery): string {
  return verified === false ? `${text} It is UNVERIFIED there.` : text;
}

/** Whether `land` has anything to do, and is not at it already. */
export function canLand(status: RunStatus): boolean {
  const { delivery, repo } = status;
  const isFree =
    !delivery ||
    delivery.state === 'closed' ||
    (delivery.state === 'waiting' && !delivery.run && !delivery.pullRequest);
  return hasBranch(status) && !isGitUrl(repo) && isFree;
}

/** Whether `land` would wait for the person's acceptance. */
export function needsAcceptance({ delivery, result, proof }: RunStatus): boolean {
  return Boolean(delivery?.needsAcceptance ?? (!result?.verified || proof?.doubts.length));
}

export function landingCommand(status: RunStatus): string {
  return `quintet land ${shellWord(status.id)}${needsAcceptance(status) ? ' --accept-doubts' : ''}`;
}
