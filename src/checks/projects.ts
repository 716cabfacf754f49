// The projects in a folder, and the commands that set them up and check them.
import { type Check, type Command, DEFAULT_COMMAND_TIMEOUT_MS } from '../domain/verdicts/check.js';
import { InputError } from '../domain/errors.js';
import { mayRunTests } from './definitions/programs.js';
import { trace } from './definitions/trace.js';
import { cargoProject } from './ecosystems/cargo.js';
import { goProject } from './ecosystems/go.js';
import { makeProject } from './ecosystems/make.js';
import { nodeProject } from './ecosystems/node.js';
import { CHECK_KINDS, type Project } from './ecosystems/project.js';
import { pythonProject } from './ecosystems/python.js';

export type Placed = Project & { dir: string };

const timeoutMs = DEFAULT_COMMAND_TIMEOUT_MS;

export function projectsIn(root: string, dir: string): Placed[] {
  const found = [nodeProject, pythonProject, cargoProject, goProject].flatMap(
    (detect) => detect(root, dir) ?? [],
  );
  return found.concat(makeProject(root, dir, found) ?? []).map((project) => ({ ...project, dir }));
}

/** For a folder that the run does not depend on. Its manifest may be a template, and not valid. */
export function readableProjectsIn(root: string, dir: string): Placed[] {
  try {
    return projectsIn(root, dir);
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** `earlier`, and then what these projects need besides. */
export function setupOf(projects: Placed[], earlier: Command[] = []): Command[] {
  const all = [...earlier];
  for (const { setup: run, dir: own, setupDir: dir = own } of projects) {
    if (!run || all.some((other) => other.run === run && other.dir === dir)) continue;
    all.push({ run, dir, timeoutMs });
  }
  return all;
}

/** The checks of a further project have its folder in their names. */
export function checksOf(root: string, projects: Placed[], which: 'first' | 'further'): Check[] {
  return CHECK_KINDS.flatMap((kind) => {
    const found = projects.filter(({ checks }) => checks[kind]);
    return found.map(({ tool, dir, checks: { [kind]: run = '' } }): Check => {
      const clashes = found.filter((other) => other.dir === dir).length > 1;
      const name = [kind, which === 'further' && dir, clashes && tool].filter(Boolean).join(':');
      const tests = kind === 'test' && mayRunTests(trace(root, dir, run));
      return { name, run, dir, timeoutMs, detected: tests ? 'tests' : 'other' };
    });
  });
}
