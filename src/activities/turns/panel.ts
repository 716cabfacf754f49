// The turns of a panel. Those that only read share the work checkout; a debugger has its own.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { claimIds, type PanelTask, type Participant } from '../../domain/team/panel.js';
import {
  assignmentsSchema,
  conclusionSchema,
  type Contribution,
  MEMBER_SCHEMAS,
  type PanelReview,
} from '../../domain/handoffs/panel-handoffs.js';
import { reportOf } from '../../domain/render/markdown/panel-report.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { type TurnState } from '../../domain/run/turns/turn-state.js';
import { known } from '../../domain/errors.js';
import { clip } from '../../domain/text.js';
import type { TurnResult } from '../../domain/run/turns/turn.js';
import { assignPrompt, concludePrompt, panelistPrompt } from '../../roles/panel-prompts.js';
import type { Briefing } from '../../roles/frame.js';
import { briefingFor, changeBetween } from './briefing.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openDisposable, openWork } from '../checkouts/open.js';
import { getValidHandoff, type Expectation } from './valid-handoff.js';
import { loadReceipt, newReceipt, saveReceipt } from './receipt.js';
import { LEAD_SEAT } from './team-tools.js';
import { revertEdits } from './edits.js';
import type { Locks } from '../host/locks.js';
import type { SecretDeps } from '../judging/secrets.js';
import { commitsBetween } from './commit-messages.js';
import type { TurnDeps } from './turn.js';

type PanelDeps = TurnDeps & SecretDeps & { locks: Locks };

export interface PanelInput {
  spec: RunSpec;
  state: TurnState;
  seat: string;
  voice: Participant & { turn: number };
}

const REPORT_CHARS = 600_000;

async function takeSeatTurn<Handoff>(
  deps: PanelDeps,
  { spec, state, seat, voice }: PanelInput,
  task: Expectation<Handoff> & { prompt: (briefing: Briefing) => string },
): Promise<TurnResult<Handoff>> {
  // On a new host there is no checkout yet, and every seat arrives at once.
  await deps.locks.alone(deps.work.dir, () => openWork(deps));
  const earlier = loadReceipt<TurnResult<Handoff>>(deps, voice.turn);
  if (earlier?.outcome) return earlier.outcome;

  const isLead = seat === LEAD_SEAT;
  const experiments = !isLead && spec.panel?.template === 'debug';
  const checkout = experiments ? deps.checkout(seat) : deps.work;
  if (experiments) await openDisposable(deps, checkout, known(state.project, 'project').setup);
  const receipt = earlier ?? newReceipt(isLead ? 'lead' : 'panelist', voice, null);
  const outcome = await getValidHandoff(deps, state, receipt, {
    ...task,
    brief: task.prompt(await briefingFor(deps, state, checkout.dir)),
    checkout,
    access: experiments ? 'write' : 'read',
    key: isLead ? null : seat,
    membership: { team: spec.id, seat },
  });
  saveReceipt(deps, { ...receipt, outcome });
  return outcome;
}

async function changeUnderReview(deps: PanelDeps, seat: string) {
  const { panel, base } = deps.spec;
  if (!panel?.from) return null;
  const change = await changeBetween(deps, panel.from, base.commit, `${seat}.diff`);
  const commits = await commitsBetween(deps, panel.from, base.commit);
  return { ...change, commits };
}

export function assign(deps: PanelDeps, input: PanelInput) {
  const { size } = known(input.spec.panel, 'panel');
  return takeSeatTurn(deps, input, {
    schema: assignmentsSchema,
    prompt: assignPrompt,
    problems: ({ assignments }) =>
      assignments.length === size
        ? []
        : [`Give exactly ${size} assignments, not ${assignments.length}.`],
  });
}

function linesIn(dir: string, file: string): number {
  const where = path.resolve(dir, file);
  try {
    const isFile = where.startsWith(dir + path.sep) && statSync(where).isFile();
    return isFile ? readFileSync(where, 'latin1').replace(/\n$/, '').split('\n').length : 0;
  } catch {
    return 0; // An agent's text need not be a path at all.
  }
}

/** The numbers of the findings that point at no line of the checkout. */
function unlocatedIn(dir: string, deleted: string[], { findings }: PanelReview): number[] {
  return findings.flatMap(({ path: file, line }, index) =>
    deleted.includes(file) || (line !== null && line <= linesIn(dir, file)) ? [] : index + 1,
  );
}

export async function contribute(
  deps: PanelDeps,
  input: PanelInput & { errand: PanelTask },
): Promise<TurnResult<Contribution>> {
  const seat = known(
    input.state.panel?.seats.find(({ key }) => key === input.seat),
    'seat',
  );
  const change = await changeUnderReview(deps, seat.key);
  const deleted =
    change?.files.filter(({ status }) => status === 'deleted').map((file) => file.path) ?? [];
  const unlocated = (handoff: Contribution) =>
    change ? unlocatedIn(deps.work.dir, deleted, handoff as PanelReview) : [];

  const outcome = await takeSeatTurn<Contribution>(deps, input, {
    schema: MEMBER_SCHEMAS[known(input.spec.panel, 'panel').template],
    prompt: (briefing) => panelistPrompt(briefing, seat, input.errand, change),
    // Asked once only: one misplaced finding should not cost the panel a whole review.
    problems: (handoff, refusals) =>
      refusals > 0
        ? []
        : unlocated(handoff).map(
            (number) =>
              `Finding ${number} points at no line of the checkout. Correct it, or leave it out.`,
          ),
  });
  if (!change || !('handoff' in outcome)) return outcome;
  return {
    ...outcome,
    handoff: { ...(outcome.handoff as PanelReview), unlocated: unlocated(outcome.handoff) },
  };
}

export async function conclude(deps: PanelDeps, input: PanelInput) {
  const ids = claimIds(known(input.state.panel, 'panel').seats);
  const change = await changeUnderReview(deps, LEAD_SEAT);
  return takeSeatTurn(deps, input, {
    schema: conclusionSchema,
    prompt: (briefing) => concludePrompt(briefing, change),
    problems: ({ items }) =>
      items.flatMap((item) =>
        item.ids.filter((id) => !ids.includes(id)).map((id) => `No claim has the id ${id}.`),
      ),
  });
}

/** Puts back whatever was written in the shared checkout. It runs only when nobody is in it. */
export async function tidyShared(deps: CheckoutDeps, input: { label: string; steered?: boolean }) {
  const { spec, work } = deps;
  await openWork(deps);
  const clean = { checkpoint: spec.base, ignored: spec.copy.flatMap((file) => [file, `${file}/`]) };
  return revertEdits(work, clean, input.steered ? null : 'A member of the panel', input.label);
}

export async function report(
  _deps: unknown,
  { spec, state }: { spec: RunSpec; state: Pick<TurnState, 'panel'> },
): Promise<string> {
  const { seats, conclusion } = known(state.panel, 'panel');
  const { template } = known(spec.panel, 'panel');
  return clip(
    reportOf(template, spec.task.text, seats, known(conclusion, 'conclusion')),
    REPORT_CHARS,
  );
}
