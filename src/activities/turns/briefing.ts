import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { unexcusedBlob } from '../../domain/run/rounds.js';
import type { TurnState } from '../../domain/run/turn-state.js';
import { Memory } from '../../memory/memory.js';
import type { Briefing } from '../../roles/frame.js';
import { readJson } from '../../store/files.js';
import type { Document } from '../checkouts/conventions.js';
import type { Workspace } from '../workspace.js';
import type { Change } from '../../roles/review-sections.js';

/** Past this, a task or a diff would crowd the rest out of a model's context. */
const INLINE_CHARS = 150_000;
const EXCERPT_CHARS = 20_000;

/** A file beside the checkout that agents may read. */
function notePath(workspace: Workspace, name: string): string {
  const file = workspace.path('notes', name);
  mkdirSync(path.dirname(file), { recursive: true });
  return file;
}

async function taskOf(workspace: Workspace): Promise<Briefing['task']> {
  const { task } = workspace.spec;
  const text = task.blob ? await workspace.repo.readText(task.blob) : task.text;
  if (text.length <= INLINE_CHARS) return { text, file: null };
  const file = notePath(workspace, 'task.md');
  writeFileSync(file, text);
  return { text: `${text.slice(0, EXCERPT_CHARS)}\n[...]\n${text.slice(-EXCERPT_CHARS)}`, file };
}

async function moreVanished(workspace: Workspace, state: TurnState): Promise<string | undefined> {
  const blob = unexcusedBlob(state, state.current);
  if (!blob) return undefined;
  const file = notePath(workspace, 'vanished-tests.txt');
  writeFileSync(file, `${await workspace.repo.readText(blob)}\n`);
  return file;
}

export async function briefingFor(workspace: Workspace, state: TurnState): Promise<Briefing> {
  const { spec, deps, work } = workspace;
  const about = [spec.task.text, state.plan?.goal, state.exploration?.summary].join('\n');
  return {
    spec,
    state,
    cwd: work.dir,
    task: await taskOf(workspace),
    moreVanished: await moreVanished(workspace, state),
    instructions: readJson<Document[]>(workspace.path('instructions.json')) ?? [],
    memory: new Memory(deps.home).relevant(spec.repo.gitDir, about),
  };
}

/** A change for a reviewer, with its diff in the note `name`. */
export async function changeBetween(
  workspace: Workspace,
  from: string,
  to: string,
  name: string,
): Promise<Change> {
  const { repo } = workspace;
  const file = notePath(workspace, name);
  const [files] = await Promise.all([
    repo.changedFiles(from, to),
    repo.writeReadableDiff(from, to, file),
  ]);
  const diff = statSync(file).size <= INLINE_CHARS ? readFileSync(file, 'utf8') : null;
  return { files, shapesChecks: [], file, diff };
}
