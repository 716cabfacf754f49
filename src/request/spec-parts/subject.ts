// Chooses a run's id, and opens what it works on.
import { IdTakenError } from '../../domain/errors.js';
import { itemNamed } from '../forge/addresses.js';
import { configToJudgeBy } from '../files/base-config.js';
import { readForge } from '../forge/forge-spec.js';
import { onlyVerifies, type RunRequest } from '../request.js';
import { givenChange } from './given-change.js';
import { checkRunId, newRunId } from '../run-id.js';
import { openSource, type Source, type StartContext } from '../repository/source.js';

function idFor(request: RunRequest, words: string): string {
  const { id, issue, pr, verify } = request;
  if (id !== undefined) return checkRunId(id);
  if (issue !== undefined) return newRunId(`issue ${itemNamed('--issue', issue).number}`);
  const pull = pr === undefined ? undefined : `pr ${itemNamed('--pr', pr).number}`;
  return newRunId(
    onlyVerifies(request) && !request.watch
      ? `verify ${pull ?? verify?.ref ?? ''}`
      : (pull ?? words),
  );
}

/** Tries another generated id when the repository has used this one before. */
async function openUnderFreeId(request: RunRequest, words: string, context: StartContext) {
  for (;;) {
    const id = idFor(request, words);
    try {
      return { id, source: await openSource(request, id, context) };
    } catch (error) {
      if (!(error instanceof IdTakenError) || request.id !== undefined) throw error;
    }
  }
}

/** The repository, the forge's issue or pull request, and the change that the run is given, if any. */
export async function openSubject(request: RunRequest, words: string, context: StartContext) {
  async function read(source: Source) {
    const forge = await readForge(request, source, context);
    const target = await givenChange(source.git, request, words, forge.subject?.change);
    return { source, forge, target };
  }
  const { id, source } = await openUnderFreeId(request, words, context);
  const first = await read(source);
  const change = first.target ?? first.forge.subject?.change;
  const { commit, notices = [] } = change ? await configToJudgeBy(request, source, change) : {};
  // The configuration also says which forge to ask, so all is read again.
  const found = commit ? await read(await openSource(request, id, context, commit)) : first;
  found.source.notices.push(...notices);
  return { id, ...found };
}

export type Opened = Awaited<ReturnType<typeof openSubject>>;
