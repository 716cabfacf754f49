// Finds a repository's set-up and checks from its files. Nothing is run.
import path from 'node:path';
import { type Check, type Command, DEFAULT_COMMAND_TIMEOUT_MS } from '../domain/check.js';
import { cargoProject } from './ecosystems/cargo.js';
import { goProject } from './ecosystems/go.js';
import { makeProject } from './ecosystems/make.js';
import { nodeProject } from './ecosystems/node.js';
import { CHECK_KINDS, type Project } from './ecosystems/project.js';
import { pythonProject } from './ecosystems/python.js';
import { ancestry } from './files.js';

const timeoutMs = DEFAULT_COMMAND_TIMEOUT_MS;

function projectsIn(root: string, dir: string): Project[] {
  const found = [nodeProject, pythonProject, cargoProject, goProject].flatMap(
    (detect) => detect(root, dir) ?? [],
  );
  return found.concat(makeProject(root, dir, found) ?? []);
}

/** The root's projects, or else those nearest to where the person started. */
function locate(root: string, startDir: string): { dir: string; projects: Project[] } {
  for (const dir of new Set(['.', ...ancestry(path.join(startDir, '.'))])) {
    const projects = projectsIn(root, dir);
    if (projects.length > 0) return { dir, projects };
  }
  return { dir: '.', projects: [] };
}

/** `root` is a fresh checkout of the base commit; `startDir` is relative to it. */
export function detectSetup(root: string, startDir: string): Command[] {
  const { dir, projects } = locate(root, startDir);
  return projects.flatMap(({ setup }) => (setup ? { run: setup, dir, timeoutMs } : []));
}

export function detectChecks(root: string, startDir: string): Check[] {
  const { dir, projects } = locate(root, startDir);
  return CHECK_KINDS.flatMap((kind) => {
    const found = projects.flatMap(({ tool, checks: { [kind]: run } }) =>
      run ? { tool, run } : [],
    );
    return found.map(({ tool, run }) => {
      const name = found.length > 1 ? `${kind}:${tool}` : kind;
      return { name, run, dir, timeoutMs };
    });
  });
}
