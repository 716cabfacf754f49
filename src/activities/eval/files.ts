// What an eval keeps in its folder of the home, which no confined process can read.
import { known } from '../../domain/errors.js';
import type { Marking } from '../../domain/eval/scoring.js';
import type { Check, Command } from '../../domain/verdicts/check.js';
import { bareAt } from '../../git/past-repository.js';
import { readJson, writeJson } from '../../store/files.js';
import type { ToolDeps } from '../checkouts/tools.js';
import { runFile, type RunFiles } from '../run/files.js';

/** All that it takes to set a task and to score it. Lists of tests are too long for the history. */
export interface SavedTask {
  commit: string;
  parent: string;
  text: string;
  setup: Command[];
  checks: Check[];
  marking: Marking;
  /** The parent's code with the commit's tests. */
  redTree: string;
}

export const evalOf = ({ spec }: RunFiles) => known(spec.eval, 'eval');

export const commitsFile = (deps: RunFiles) => runFile(deps, 'commits.json');

/** It borrows the user's objects, and holds the trees that are scored and the trials' work. */
export const historyDir = (deps: RunFiles) => runFile(deps, 'history.git');

export const historyOf = (deps: ToolDeps) => bareAt(historyDir(deps), deps.env);

const taskFile = (deps: RunFiles, commit: string) => runFile(deps, 'tasks', `${commit}.json`);

export const saveTask = (deps: RunFiles, task: SavedTask) =>
  writeJson(taskFile(deps, task.commit), task);

export const loadTask = (deps: RunFiles, commit: string) =>
  known(readJson<SavedTask>(taskFile(deps, commit)), 'task');
