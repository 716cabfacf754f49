import type { NewRun } from '../../protocol.js';
import { toast } from '../parts/toasts.js';
import { go } from '../route.js';
import { post } from '../api/request.js';

/** Starts a run, or the demo, and opens its page. */
export async function start(path: '/runs' | '/demo', run?: NewRun): Promise<void> {
  const { id, notices } = await post<{ id: string; notices: string[] }>(path, run);
  for (const notice of notices) toast(notice);
  go('runs', id);
}
