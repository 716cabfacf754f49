// Checks are fixed when the run starts. So are the scripts and recipes that their commands stand for.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Check, Pinned } from '../domain/verdicts/check.js';
import { makefilesIn } from './definitions/makefile.js';
import { withScripts } from './definitions/manifest.js';
import { withRecipes } from './definitions/recipes.js';
import { withSettings } from './definitions/settings.js';
import { exitMeaningOf } from './definitions/exit-meaning.js';
import { trace } from './definitions/trace.js';
import { readText } from './files.js';
import type { Overlay } from './overlay.js';

/** Records in each check what its command means in `root`, a checkout of the base commit. */
export function pinChecks(root: string, checks: Check[]): Check[] {
  return checks.map((check) => {
    const traced = trace(root, check.dir, check.run);
    return { ...check, pinned: { ...traced.pinned, ...exitMeaningOf(root, check, traced) } };
  });
}

/** The files of a checkout that differ from what is pinned, as they must be while the check runs. */
export function pinnedOverlay(checkout: string, pinned: Pinned): Overlay {
  const overlay: Overlay = new Map();
  const edit = (file: string, change: (text: string) => string) => {
    if (!existsSync(path.join(checkout, path.dirname(file), path.sep))) return;
    const text = readText(checkout, file) ?? '';
    const changed = change(text);
    if (changed !== text) overlay.set(file, changed);
  };
  for (const [file, scripts] of Object.entries(pinned.scripts)) {
    edit(file, (text) => withScripts(text, scripts));
  }
  for (const [file, lines] of Object.entries(pinned.settings)) {
    edit(file, (text) => withSettings(text, lines));
  }
  for (const [file, pin] of Object.entries(pinned.makefiles)) {
    // Make prefers a GNUmakefile to a Makefile, so a new one would take over.
    const present = makefilesIn(checkout, path.dirname(file));
    const preferred = present.slice(0, Math.max(0, present.indexOf(file)));
    for (const other of preferred) if (!(other in pinned.makefiles)) overlay.set(other, null);
    const renamed = present.includes(file) || readText(checkout, file) ? file : present[0];
    for (const [name, text] of withRecipes(checkout, renamed ?? file, pin)) overlay.set(name, text);
  }
  return overlay;
}
