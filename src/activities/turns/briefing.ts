import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { unexcusedBlob } from '../../domain/run/progress/rounds.js';
import type { TurnState } from '../../domain/run/turns/turn-state.js';
import type { Repository } from '../../git/repository.js';
import { Memory } from '../../memory/memory.js';
import type { Briefing } from '../../roles/frame.js';
import type { GuidanceDeps } from '../equipment/guidance.js';
import { instructionsFor } from '../equipment/instructions.js';
import type { SecretDeps } from '../judging/secrets.js';
import { provideAttachments } from './attachments.js';
import { runFile, type RunFiles } from '../run/files.js';
import type { Change } from '../../roles/sections/review.js';

type BriefingDeps = RunFiles & { repo: Repository };

/** Past this, a task or a diff would crowd the rest out of a model's context. */
const INLINE_CHARS = 150_000;
const EXCERPT_CHARS = 20_000;

/** A file beside the checkout that agents may read. */
function notePath(deps: RunFiles, name: string): string {
  const file = runFile(deps, 'notes', name);
  mkdirSync(path.dirname(file), { recursive: true });
  return file;
}

async function taskOf(deps: BriefingDeps): Promise<Briefing['task']> {
  const { task } = deps.spec;
  const text = task.blob ? await deps.repo.readText(task.blob) : task.text;
  if (text.length <= INLINE_CHARS) return { text, file: null };
  const file = notePath(deps, 'task.md');
  writeFileSync(file, text);
  return { text: `${text.slice(0, EXCERPT_CHARS)}\n[...]\n${text.slice(-EXCERPT_CHARS)}`, file };
}

async function moreVanished(deps: BriefingDeps, state: TurnState): Promise<string | undefined> {
  const blob = unexcusedBlob(state, state.current);
  if (!blob) return undefined;
  const file = notePath(deps, 'vanished-tests.txt');
  writeFileSync(file, `${await deps.repo.readText(blob)}\n`);
  return file;
}

export async function briefingFor(
  deps: GuidanceDeps,
  state: TurnState,
  cwd: string,
): Promise<Briefing> {
  const { spec, home } = deps;
  const about = [spec.task.text, state.plan?.goal, state.exploration?.summary].join('\n');
  return {
    spec,
    state,
    cwd,
    task: await taskOf(deps),
    attachments: await provideAttachments(deps),
    moreVanished: await moreVanished(deps, state),
    ...(await instructionsFor(deps, state)),
    // A lesson may have been learnt from the very commit that an eval's task comes from.
    memory: spec.trial ? [] : new Memory(home).relevant(spec.repo.gitDir, about),
  };
}

/** A change for a reviewer, with its diff in the note `name`. */
export async function changeBetween(
  deps: BriefingDeps & Pick<SecretDeps, 'secrets'>,
  from: string,
  to: string,
  name: string,
) {
  const { repo, secrets } = deps;
  const file = notePath(deps, name);
  const [files] = await Promise.all([
    repo.changedFiles(from, to),
    repo.writeReadableDiff(from, to, file),
  ]);
  if (secrets.any) writeFileSync(file, secrets.hide(readFileSync(file, 'utf8')));
  const diff = statSync(file).size <= INLINE_CHARS ? readFileSync(file, 'utf8') : null;
  return { files, shapesChecks: [], file, diff } satisfies Change;
}
