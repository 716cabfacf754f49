// Several pull requests whose checks are run. They take turns, so this process must stay to start them.
import type { Quintet, RunRequest, RunStatus } from '../client/index.js';
import { InputError } from '../domain/errors.js';
import { EXIT } from './define.js';
import { exitCodeFor } from './following/follow-run.js';
import { colour, say, warn } from './terminal.js';
import type { Unjudged } from './views/verify.js';

/** What is reported first when the runs end differently. */
const WORST_FIRST = [EXIT.badInput, EXIT.failed, EXIT.waiting];

/** Sets the exit code. The results are in the order of `pulls`. */
export async function judgeSeveral(quintet: Quintet, request: RunRequest, pulls: string[]) {
  function onInterrupt(): never {
    say('\nDetached. Those that have started go on, and no others will: see `quintet list`.');
    process.exit(EXIT.interrupted);
  }
  process.once('SIGINT', onInterrupt);
  const turns = await quintet.takeTurns(request, pulls, ({ status, notices }) => {
    notices.forEach(warn);
    say(`Started ${colour.bold(status.id)}`);
  });
  process.off('SIGINT', onInterrupt);

  const codes: number[] = turns.map((turn) => {
    if ('status' in turn) return exitCodeFor(turn.status);
    return turn.error instanceof InputError ? EXIT.badInput : EXIT.failed;
  });
  process.exitCode = WORST_FIRST.find((code) => codes.includes(code)) ?? EXIT.ok;
  return turns.map((turn): RunStatus | Unjudged =>
    'status' in turn ? turn.status : { pr: turn.pr, error: turn.error.message },
  );
}
