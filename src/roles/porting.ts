// Advice that only a task which ports commits needs.
import { brief } from './briefs.js';
import type { Briefing } from './frame.js';
import { section } from './markup.js';

const SURELY = /\b(back-?port|forward-?port|cherry-?pick)/i;
/** The verb, and not "the port", "--port" or "port 8080". */
const TO_PORT = /(?<!\b(?:a|an|the|its|on|which) |[-_.])\bport(?:ing)?\b(?![-_:=]| \d{1,5}\b)/i;
const COMMITS = /\bcommits?\b|\bpull request\b|\bPR\b|\b(?=[a-f]*\d)[\da-f]{7,40}\b/;

export const portsCommits = (task: string) =>
  SURELY.test(task) || (TO_PORT.test(task) && COMMITS.test(task));

export function portingSection(role: 'explorer' | 'planner', { task }: Briefing): string {
  return section('Porting', portsCommits(task.text) && brief(`porting/${role}`));
}
