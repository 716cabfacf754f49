// The hooks of a repository's .claude/settings.json.
import * as z from 'zod';
import { HOOK_EVENTS, type HookEvent } from '../agents/agent.js';
import { InputError } from '../domain/errors.js';
import { problemsIn } from '../domain/schema.js';
import { shellWord } from '../domain/text.js';
import type { Repository } from '../git/repository.js';
import { mapAt, settingsAt } from './settings-files.js';

export const PROJECT_SETTINGS = '.claude/settings.json';
/** Holds the folder with the base's files. */
export const BASE_VARIABLE = 'QUINTET_BASE_DIR';

export interface HookDefinition {
  event: HookEvent;
  matcher?: string;
  command: string;
  timeoutMs: number;
}

const USUAL_SECONDS = 60;
const MOST_SECONDS = 600;

const groups = z.array(
  z.object({
    matcher: z.string().optional(),
    hooks: z.array(
      z.object({
        type: z.string(),
        command: z.string().optional(),
        args: z.array(z.string()).optional(),
        if: z.string().optional(),
        timeout: z.number().positive().default(USUAL_SECONDS),
      }),
    ),
  }),
);

/** A word of a hook that is given as a list. Only its placeholder is left to the shell. */
const asWord = (word: string) =>
  word
    .split('${CLAUDE_PROJECT_DIR}')
    .map((part) => part && shellWord(part))
    .join('"$CLAUDE_PROJECT_DIR"') || "''";

/** `skipped` names the events of those that Quintet cannot run. */
export async function hooksAt(repo: Repository, commit: string) {
  const settings = mapAt(await settingsAt(repo, commit, PROJECT_SETTINGS));
  const parsed = z.record(z.string(), groups).safeParse(mapAt(settings, 'hooks'));
  if (!parsed.success) {
    const problems = problemsIn(parsed.error).join('; ');
    throw new InputError(
      `The hooks of ${PROJECT_SETTINGS} are not valid: ${problems}.`,
      'Mend them, and commit the file.',
    );
  }
  const hooks: HookDefinition[] = [];
  const skipped = new Set<string>();
  for (const [name, given] of Object.entries(settings.disableAllHooks ? {} : parsed.data)) {
    const event = HOOK_EVENTS.find((each) => each === name);
    for (const { matcher, hooks: ofGroup } of given) {
      for (const { type, command, args, timeout, if: condition } of ofGroup) {
        if (!event || type !== 'command' || !command || condition) skipped.add(name);
        else {
          const line = args ? [command, ...args].map(asWord).join(' ') : command;
          const timeoutMs = Math.min(timeout, MOST_SECONDS) * 1000;
          hooks.push({ event, matcher, command: line, timeoutMs });
        }
      }
    }
  }
  return { hooks, skipped: [...skipped] };
}

/** Makes a command that runs in a checkout take the scripts that it names from the base. */
export function withBaseScripts(command: string, isScript: (file: string) => boolean): string {
  return command
    .replaceAll(
      /(?<=\$\{?)CLAUDE_PROJECT_DIR(?=\}?["']{0,2}\/([\w./-]+))/g,
      (name, file: string) => (isScript(file) ? BASE_VARIABLE : name),
    )
    .replaceAll(/(?<=^|[\s;&|])[\w.-]+\/[\w./-]+(?=$|[\s;&|])/g, (file) =>
      isScript(file) ? `"$${BASE_VARIABLE}"/${file}` : file,
    );
}
