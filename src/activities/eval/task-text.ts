// What the agents are told to do: the issue that a commit closed, or else its message.
import { type Candidate, startsOneOf, withoutPointers } from '../../domain/eval/commits.js';
import { messageOf } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import { clip, oneLine, paragraphs } from '../../domain/text.js';
import { connect } from '../../forge/providers.js';
import { quoted, titleOf } from '../../forge/text/material.js';
import type { RunEnvironment } from '../run/environment.js';
import type { RunFiles } from '../run/files.js';
import { evalOf } from './files.js';
import { siftedCommits } from './past-commits.js';

export type TextDeps = RunFiles & RunEnvironment & { signal: AbortSignal };

/** Its comments are left out, since they often hold the answer. */
async function issueText(deps: TextDeps, number: number): Promise<string | undefined> {
  const { forge } = evalOf(deps);
  if (!forge) return undefined;
  const server = await connect(deps.ownEnv, forge.choice, deps.signal);
  const issue = await server.readIssue({ ...forge.repo, number });
  if (issue.isPull) return undefined;
  const isCommit = startsOneOf(siftedCommits(deps).map(({ commit }) => commit));
  const [title, body] = [titleOf(issue), issue.body].map((text) => withoutPointers(text, isCommit));
  return paragraphs(title, body && `Resolve this issue. Its author wrote:\n${quoted(body)}`);
}

/** `text` is empty when there is nothing to go by. */
export async function taskTextOf(deps: TextDeps, { text, issue }: Candidate) {
  const of = (source: string, whole: string) => ({
    source,
    text: clip(whole, LIMITS.inlineTaskChars),
    warning: undefined,
  });
  try {
    const found = issue && (await issueText(deps, issue));
    return found ? of(`#${issue}`, found) : of('message', text);
  } catch (error) {
    deps.signal.throwIfAborted();
    const why = oneLine(deps.redacted(messageOf(error)));
    const warning = `Issue #${issue} could not be read, so the message stands for it: ${why}`;
    return { ...of('message', text), warning };
  }
}
