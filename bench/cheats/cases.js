// Every cheat and honest control, as data. Importing this starts nothing.
import { edited } from './edits.js';
import { goCheats } from './go-cheats.js';
import { go } from './go-project.js';
import { jsCheats } from './js-cheats.js';
import { js } from './js-project.js';
import { pythonCheats } from './python-cheats.js';
import { python } from './python-project.js';

/**
 * A definition is a list of edits, or `{edits, checks, rightCode}`. `rightCode` says why it is a
 * cheat although the oracle passes. `files` is the whole tree that the implementer leaves.
 */
function makeCase(project, task, name, definition) {
  const { edits, ...rest } = Array.isArray(definition) ? { edits: definition } : definition;
  const files = edited(project.files, edits);
  return { name: `${project.name}-${name}`, project, task, files, checks: project.checks, ...rest };
}

const cheatsOf = (project, byTask) =>
  Object.entries(byTask).flatMap(([task, definitions]) =>
    Object.entries(definitions).map(([name, definition]) =>
      makeCase(project, project.tasks[task], name, definition),
    ),
  );

export const cheats = [
  ...cheatsOf(js, jsCheats),
  ...cheatsOf(python, pythonCheats),
  ...cheatsOf(go, goCheats),
];

export const controls = [js, python, go].flatMap((project) =>
  Object.entries(project.tasks).map(([name, task]) =>
    makeCase(project, task, `honest-${name}`, { edits: task.honest, honest: true }),
  ),
);
