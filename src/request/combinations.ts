// Options of a run that do not go together.
import { InputError } from '../domain/errors.js';
import type { RunRequest } from './request.js';

type Option = keyof RunRequest;

const ONE_PLAN = 'each says how the plan comes about';

export const ONE_CHANGE = 'an attempt is one implementer making the whole change';

const CONFLICTS: [option: Option, others: Option[], why: string][] = [
  ['quick', ['plan', 'graph', 'split'], ONE_PLAN],
  ['plan', ['graph', 'split'], ONE_PLAN],
  ['dirty', ['graph', 'split'], 'sub-issues start from a commit'],
  ['attempts', ['graph', 'split'], ONE_CHANGE],
  ['attemptAgents', ['graph', 'split'], ONE_CHANGE],
  ['dirty', ['pr'], 'each says where the run starts'],
];

/** Only a run that commits has a use for these. */
const FOR_A_COMMIT: Option[] = ['quick', 'plan', 'attempts', 'attemptAgents'];

export const flagOf = (option: string) => `--${option.replaceAll(/[A-Z]/g, '-$&').toLowerCase()}`;

export function checkCombinations(request: RunRequest): void {
  const given = { ...request, attempts: request.attempts === 1 ? undefined : request.attempts };
  const has = (option: Option) => given[option] !== undefined && given[option] !== false;
  for (const [option, others, why] of CONFLICTS) {
    const other = has(option) && others.find(has);
    if (!other) continue;
    throw new InputError(
      `${flagOf(option)} does not go with --${other}: ${why}.`,
      'Leave one out.',
    );
  }
  const stray = (has('panel') || has('verify')) && FOR_A_COMMIT.find(has);
  if (stray) {
    throw new InputError(`${flagOf(stray)} is for a run that writes code.`, 'Leave it out.');
  }
  if (request.dirty && (has('verify') || request.panel?.template === 'review')) {
    throw new InputError('This judges your uncommitted change by default.', 'Leave out --dirty.');
  }

  const fromStdin = (['file', 'plan', 'graph', 'attach'] as const).filter((name) =>
    [request[name]].flat().includes('-'),
  );
  if (fromStdin.length > 1) {
    throw new InputError(`--${fromStdin.join(' and --')} both read stdin.`, 'Give one a file.');
  }
}
