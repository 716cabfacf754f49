// Finds a repository's set-up and checks from its files. Nothing is run.
import path from 'node:path';
import type { Check, Command } from '../domain/verdicts/check.js';
import { ancestry } from './files.js';
import { checksOf, type Placed, projectsIn, setupOf } from './projects.js';
import { untestedProjects } from './untested.js';

/** The root's projects, or else those nearest to where the person started. */
function firstProjects(root: string, folders: string[]): Placed[] {
  for (const dir of new Set(['.', ...folders])) {
    const projects = projectsIn(root, dir);
    if (projects.length > 0) return projects;
  }
  return [];
}

function detect(root: string, startDir: string): { setup: Command[]; checks: Check[] } {
  const folders = ancestry(path.join(startDir, '.'));
  const projects = firstProjects(root, folders);
  const checks = checksOf(root, projects, 'first');
  // The tests where the person started, unless those above reach them.
  const below = folders.slice(0, Math.max(0, folders.indexOf(projects[0]?.dir ?? '.')));
  for (const dir of below.reverse()) {
    const tried = checks.map((check) => ({ check }));
    const further = untestedProjects(root, [dir], tried);
    projects.push(...further);
    checks.push(...checksOf(root, further, 'further'));
  }
  return { setup: setupOf(projects), checks };
}

/** `root` is a fresh checkout of the base commit; `startDir` is relative to it. */
export function detectSetup(root: string, startDir: string): Command[] {
  return detect(root, startDir).setup;
}

export function detectChecks(root: string, startDir: string): Check[] {
  return detect(root, startDir).checks;
}
