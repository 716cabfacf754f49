import { takeable } from '../../domain/attempts/taking.js';
import { forgeOf } from '../../domain/forge/forge.js';
import {
  behindText,
  canLand,
  deliveryText,
  deliveryWord,
  landingCommand,
} from '../../domain/render/delivery-words.js';
import { pauseAdvice } from '../../domain/render/pausing.js';
import { verdictWord } from '../../domain/render/verify-words.js';
import {
  hasBranch,
  hasEnded,
  type RunEvent,
  type RunStatus,
  takingCommand,
  treeOf,
} from '../../domain/run/status.js';
import { clip, duration, lines, paragraphs, plural, someOf } from '../../domain/text.js';
import { removedText } from '../../domain/upkeep/retention.js';
import { colour, hangingIndent } from '../terminal.js';
import { gateView } from './gate.js';
import { driftView } from './forge.js';
import { cost, dollars, fields, list } from './parts.js';
import { doubtsView, gradeView, remarksView } from './proof.js';
import { treeView } from './tree.js';
import { verdictView } from './verify.js';
import { sandboxLines } from '../../domain/sandbox/status.js';
import { isWatched } from '../../domain/landing/delivery.js';
import { rootOf } from '../../domain/team/lineage.js';
import { evalView } from './eval.js';

const STATE_COLOUR = {
  running: 'cyan',
  waiting: 'yellow',
  paused: 'yellow',
  done: 'green',
  failed: 'red',
  rejected: 'dim',
  cancelled: 'dim',
} as const;

/** Such as `2 doubts`, for a run that has ended with some. */
function doubtsLeft({ state, proof }: RunStatus): string {
  return state === 'done' && proof?.doubts.length ? plural(proof.doubts.length, 'doubt') : '';
}

function stateColour(status: RunStatus) {
  if (status.verifies?.passed === false) return colour.red;
  return colour[doubtsLeft(status) ? 'yellow' : STATE_COLOUR[status.state]];
}

function whereItStands(status: RunStatus): string {
  const { stage, round, state, result, template } = status;
  if (status.attempt && state === 'done') return `attempt ${status.attempt}, not reviewed`;
  if (status.eval) return state === 'done' ? 'an eval' : `at ${stage}`;
  if (status.trial && state === 'done' && !result) return 'one turn, not judged';
  if (template) return state === 'done' ? `a ${template} panel` : `at ${stage}`;
  if (status.verifies) return state === 'done' ? verdictWord(status) : `at ${stage}`;
  if (state === 'done') {
    const doubts = doubtsLeft(status);
    const checked = result?.verified ? `verified${doubts && ' but'}` : 'UNVERIFIED';
    return `${checked}${doubts && ` with ${doubts}`}, after ${plural(round, 'round')}`;
  }
  return round > 0 && stage !== 'plan' ? `at ${stage}, round ${round}` : `at ${stage}`;
}

function nextSteps(status: RunStatus): string {
  const { id, state, result, worktree } = status;
  const command = colour.cyan;
  if (status.trial) return `Its eval: ${command(`quintet status ${rootOf(id)}`)}`;
  if (status.eval && state === 'failed' && status.eval.tasks.length === 0) return '';
  if (status.parent && hasEnded(status)) {
    return `Its ${status.attempt ? 'run' : 'lead'}: ${command(`quintet status ${status.parent}`)}`;
  }
  if (isWatched(status.delivery)) {
    return fields({
      'Ask for more': command(`quintet follow-up ${id} "TEXT"`),
      'Stop watching': command(`quintet cancel ${status.first ?? id}`),
    });
  }
  if (result && status.verifies) return verdictView(status);
  if (result && status.removed?.mirror) return fields({ 'Read it': command(`quintet diff ${id}`) });
  if (result) {
    return fields({
      'Read it': command(`quintet diff ${id}`),
      'Ask for more':
        hasBranch(status) && !status.checkpoints && command(`quintet follow-up ${id} "TEXT"`),
      'Other attempt':
        hasBranch(status) &&
        !status.checkpoints &&
        !status.removed?.checkpoints &&
        status.attempts &&
        takeable(status.attempts).length > 0 &&
        command(`quintet take ${id} N`),
      'Sync it': canLand(status) && status.behind && command(`quintet sync ${id}`),
      'Land it': canLand(status) && command(landingCommand(status)),
      // Once the target has moved, a merge by hand would be a tree that nothing has checked.
      'Take it':
        !status.behind && !status.delivery && command(takingCommand(status, process.cwd())),
      'Tidy up': worktree && hasEnded(status) && command(`quintet close ${id}`),
    });
  }
  if (status.pausing) return pauseAdvice(status);
  if (state === 'paused') {
    return `${pauseAdvice(status)}\nGo on with: ${command(`quintet resume ${id}`)}`;
  }
  if (state !== 'failed' && state !== 'cancelled') return '';
  return resumingView(status);
}

export function resumingView({
  id,
  lost,
  givenUp,
}: Pick<RunStatus, 'id' | 'lost' | 'givenUp'>): string {
  if (givenUp) return givenUp;
  const resume = colour.cyan(`quintet resume ${id}`);
  if (!lost) return `The work is kept. Go on with: ${resume}`;
  return `${lost}\nThen go on with ${resume}, or give it up with ${colour.cyan(`quintet close ${id}`)}.`;
}

export function statusView(status: RunStatus): string {
  const { id, state, result, verification, proof, commit, delivery } = status;
  // That gate's own text lists the doubts.
  const atProofGate = status.gates.some(({ kind }) => kind === 'proof');
  const { stat } = result ?? {};
  const open = status.stopConditions
    .filter((condition) => !condition.cleared)
    .map((each) => each.id);
  return paragraphs(
    lines(
      `${stateColour(status)(colour.bold(state))}  ${colour.bold(status.description)}`,
      fields({
        Run: `${id}, ${whereItStands(status)}`,
        Judges:
          status.verifies &&
          `${status.verifies.label} (${status.base.slice(0, 7)}..${status.verifies.commit.slice(0, 7)})`,
        Follows: status.follows,
        From: forgeOf(status)?.source,
        Error: status.error,
        'Needed a person': status.needed?.text,
        'Goes on at': status.waitingUntil,
        Branch: commit && status.branch,
        Commit:
          commit &&
          `${commit.slice(0, 7)} ${result?.subIssues && !status.parent ? '(the last; each sub-issue has its own)' : result?.subject}`,
        Behind: behindText(status),
        [delivery?.pullRequest ? 'Watch' : 'Landing']:
          delivery && `${delivery.state}: ${deliveryText(delivery)}`,
        'Follow-ups': delivery?.followUps
          ? `${delivery.followUps}, for $${delivery.costUsd?.toFixed(2)}`
          : undefined,
        'Pushed to': forgeOf(status)?.pushedTo,
        'Pull request': forgeOf(status)?.pullRequest,
        Change: stat && `${plural(stat.files, 'file')}, +${stat.insertions} -${stat.deletions}`,
        Checks: verification?.checks
          .map(({ name, outcome, detail }) => `${name}: ${outcome} (${detail})`)
          .join('\n'),
        'Red tests': someOf(verification?.newFailures ?? []),
        'Fixed tests': someOf(verification?.fixed ?? []),
        Proof: proof && gradeView(proof),
        Sandbox: status.sandbox && sandboxLines(status.sandbox).join('\n'),
        'Stop conditions': !hasEnded(status) && open.length > 0 && `${someOf(open)} open`,
        Docs: result?.docs,
        Host:
          !hasEnded(status) &&
          (status.host ?? (status.checkpoints && !status.worktree && 'none yet')),
        Checkout: !commit && !status.template && status.worktree,
        Removed: removedText(status.removed),
        Cost:
          ((result !== null && !status.verifies) || status.usage.inputTokens > 0) &&
          cost(status.usage),
      }),
    ),
    proof && !atProofGate && doubtsView(proof),
    proof && remarksView(proof),
    treeView(status),
    status.attempts?.winner?.why,
    status.eval && evalView(status.eval),
    list('Reassigned', result?.subIssues?.reassigned),
    list('Unresolved', result?.unresolved),
    list('Cleared after the last turn, so no agent read', result?.unreadDecisions),
    driftView(status),
    list('Warnings', [...status.warnings, ...(delivery?.warnings ?? [])]),
    ...treeOf(status).flatMap((run) => run.gates.map((gate) => gateView(run.id, gate))),
    nextSteps(status),
  );
}

/** A plus sign says that some role has reported no price, and a question mark that none has. */
function shortCost({ usage, usageByRole }: RunStatus): string {
  const roles = Object.values(usageByRole);
  if (usage.costUsd === null) return roles.length > 0 ? '?' : '-';
  return dollars(usage.costUsd) + (roles.some(({ costUsd }) => costUsd === null) ? '+' : '');
}

export function listView(runs: RunStatus[]): string {
  if (runs.length === 0) return 'No runs yet. Start one with: quintet run "TASK"';
  const width = Math.max('RUN'.length, ...runs.map(({ id }) => id.length));
  const row = (
    id: string,
    state: string,
    stage: string,
    [age, price]: [string, string],
    text: string,
  ) =>
    [id.padEnd(width), state, stage.padEnd(9), age.padStart(7), price.padStart(8), text].join('  ');
  return lines(
    colour.dim(row('RUN', 'STATE'.padEnd(9), 'STAGE', ['AGE', 'COST'], 'DESCRIPTION')),
    ...runs.map((run) => {
      const remark = doubtsLeft(run) || (run.verifies?.passed === false ? verdictWord(run) : '');
      return row(
        run.id,
        stateColour(run)(run.state.padEnd(9)),
        deliveryWord(run) || run.stage,
        [duration(Date.now() - Date.parse(run.startedAt)), shortCost(run)],
        clip(run.description, 70) + (remark && colour.yellow(` (${remark})`)),
      );
    }),
  );
}

const MARKS = {
  handoff: colour.green('•'),
  decision: colour.cyan('›'),
  ignored: colour.yellow('!'),
  warning: colour.yellow('!'),
  info: colour.dim('·'),
};

/** One line of a run's timeline, with the time since the run began. */
export function eventView({ kind, at, text }: RunEvent, startedAt: string): string {
  const elapsed = duration(Date.parse(at) - Date.parse(startedAt)).padStart(7);
  return hangingIndent(`${colour.dim(elapsed)} ${MARKS[kind]} `, text, elapsed.length + 3);
}
