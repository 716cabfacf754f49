// Which of the project's instructions a turn gets, and when.
import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { glob } from 'tinyglobby';
import { contains } from '../../domain/paths.js';
import { instructionsCommit } from '../../domain/equipment/given.js';
import { EQUIPMENT_LIMITS } from '../../domain/equipment/limits.js';
import { isSubIssue } from '../../domain/run/spec.js';
import type { TurnState } from '../../domain/run/turns/turn-state.js';
import { paragraphs } from '../../domain/text.js';
import { writtenText } from '../../domain/written-text.js';
import { appliesTo } from '../../equipment/instructions.js';
import { type Instructions, quoteInstruction } from '../../roles/sections/equipment.js';
import { listDir, realPath } from '../../store/files.js';
import { type Guidance, type GuidanceDeps, guidanceOf } from './guidance.js';

/** What agents load by themselves when they read a file beside it. */
const LOADED_BY_AGENTS = /^(AGENTS(\.override)?|CLAUDE(\.local)?|CONTEXT|GEMINI|QWEN)\.md$/i;

/** What the explorer has named, and what the change touches so far. */
async function filesInPlay({ spec, repo }: GuidanceDeps, state: TurnState): Promise<string[]> {
  const { commit } = state.current.candidate ?? state.previous?.candidate ?? spec.base;
  const from = isSubIssue(spec) ? spec.base.commit : instructionsCommit(spec);
  return [
    ...(state.exploration?.locations ?? []).map((location) => location.path),
    ...(await repo.changedPaths(from, commit)),
  ];
}

/** A prompt holds those that bear on the work, as far as they fit, and names the others. */
export async function instructionsFor(deps: GuidanceDeps, state: TurnState): Promise<Instructions> {
  const all = (await guidanceOf(deps)).instructions;
  const files = all.some(({ paths }) => paths) ? await filesInPlay(deps, state) : [];
  const bearing = [
    ...all.filter(({ paths }) => !paths),
    ...all.filter((each) => each.paths && files.some((file) => appliesTo(each, file))),
  ];
  let room = EQUIPMENT_LIMITS.promptChars;
  const instructions = bearing.filter(({ text }) => (room -= text.length) >= 0);
  return { instructions, moreInstructions: all.filter((each) => !instructions.includes(each)) };
}

/** For an agent that tells which file it opens. Each text is given once, unless the prompt has it. */
export function instructionsOnDemand({ instructions }: Guidance, prompt: string) {
  const left = new Set(
    instructions.filter((each) => each.paths && !prompt.includes(quoteInstruction(each))),
  );
  if (left.size === 0) return undefined;
  return (file: string): string => {
    const due = [...left].filter((each) => appliesTo(each, file));
    for (const each of due) left.delete(each);
    return paragraphs(...due.map(quoteInstruction));
  };
}

/** By their real paths, since an agent follows a link. The glob leaves links out, so it lists folders. */
async function loadedByAgentsIn(root: string): Promise<string[]> {
  const folders = await glob('**', {
    cwd: root,
    dot: true,
    onlyDirectories: true,
    followSymbolicLinks: false,
    ignore: ['.git', '**/node_modules'],
  });
  const files = ['.', ...folders].flatMap((folder) =>
    listDir(path.join(root, folder))
      .filter((name) => LOADED_BY_AGENTS.test(name))
      .map((name) => realPath(path.join(root, folder, name))),
  );
  return [...new Set(files)].filter(
    (file) => contains(root, file) && existsSync(file) && statSync(file).isFile(),
  );
}

/** The files of instructions in a checkout that are not as the base has them. */
export async function changedInstructions(deps: GuidanceDeps, dir: string): Promise<string[]> {
  const { instructions } = await guidanceOf(deps);
  const root = realPath(dir);
  const changed = [];
  for (const file of await loadedByAgentsIn(root)) {
    const text = writtenText(readFileSync(file));
    if (instructions.some((each) => each.text === text)) continue;
    const blob = `${instructionsCommit(deps.spec)}:${path.relative(root, file)}`;
    const before = writtenText(await deps.repo.git(['cat-file', 'blob', blob], { allow: [128] }));
    if (!before || before.trim() !== text?.trim()) changed.push(file);
  }
  return changed;
}
