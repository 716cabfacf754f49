import type { FollowUp, NewRun } from '../../protocol.js';
import { toast } from '../parts/toasts.js';
import { go } from '../route.js';
import { post } from '../api/request.js';

/** Starts a run, a follow-up or the demo, and opens its page. */
export async function start(path: string, run?: NewRun | FollowUp): Promise<void> {
  const { id, notices } = await post<{ id: string; notices: string[] }>(path, run);
  for (const notice of notices) toast(notice);
  go('runs', id);
}
