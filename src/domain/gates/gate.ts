import type { Explanation } from '../errors.js';
import type { Question } from '../handoffs/handoffs.js';

/** Each kind of gate, with what its choices mean. */
export const GATE_CHOICES = {
  plan: {
    approve: 'go ahead with this plan',
    revise: 'say what to change, and get a new plan',
    reject: 'end the run',
  },
  stop_condition: {
    clear: 'say yes, and let the run go on',
    revise: 'say no, and send the work back with your words',
    abort: 'end the run, keeping the work',
  },
  stuck: {
    continue: 'go on, with a note or after editing the work checkout',
    rename: "give the run's branch another name, as the note",
    replan: 'go back to the planner, keeping the work so far',
    abort: 'end the run, keeping the work',
  },
  unverified: {
    accept: 'go on, and label the result unverified',
    retry: "try again, with this shell's environment",
    repair: 'have the implementer mend it',
    abort: 'end the run, keeping the work',
  },
  proof: {
    accept: 'commit it, with its doubts on record',
    repair: 'send the doubts back, with a note if you like',
    abort: 'end the run, keeping the work',
  },
  agent_unavailable: {
    retry: "try again, with this shell's environment",
    abort: 'end the run, keeping the work',
  },
  ownership: {
    reassign: 'let this sub-issue change them',
    refuse: 'have it do without',
    abort: 'end the sub-issue, keeping the work',
  },
  sub_issue: {
    retry: 'start it again, from where it stopped',
    drop: 'go on without it',
    abort: 'end the run, keeping the work',
  },
  attempts: {
    retry: "start each again from where it stopped, with this shell's environment",
    replan: 'go back to the planner, and then start each again',
    abort: 'end the run, keeping the work',
  },
  close: {
    close: 'let its lead integrate it',
    revise: 'send it back, with a note',
  },
  disk: {
    retry: 'try again, now that there is room',
    abort: 'end the run, keeping the work',
  },
  host: {
    retry: 'try again, now that the cause is mended',
    abort: 'end the run, keeping the work',
  },
  sandbox: {
    retry: "try again, with this shell's environment",
    continue: 'stay in the sandbox, and go on with what fails there',
    accept: 'let what needs it run with all your rights',
    abort: 'end the run, keeping the work',
  },
  github: {
    retry: "try again, with this shell's environment",
    skip: 'go on without it',
  },
  watch: {
    continue: "go on, with this shell's environment; at a limit, allow the same again",
    stop: 'stop watching, and leave the pull request as it is',
  },
  merge: {
    accept: 'merge this head as it is',
    stop: 'stop watching, and leave the pull request as it is',
  },
  eval: {
    start: 'run every arm on these tasks',
    abort: 'end the eval, with nothing spent',
  },
  budget: {
    continue: 'allow the same amount again',
    abort: 'end the run, keeping the work',
  },
} as const;

export type GateKind = keyof typeof GATE_CHOICES;
export type Choice<Kind extends GateKind> = keyof (typeof GATE_CHOICES)[Kind] & string;

/** A question that waits for a person. */
export interface Gate {
  id: string;
  kind: GateKind;
  text: string;
  choices: string[];
  /** A plan's open questions. */
  questions?: Question[];
  /** The key of the sub-issue that failed. */
  subIssue?: string;
  /** From 2, when a stop condition's gate opens again under the same id. */
  asked?: number;
}

export interface Answer<Chosen extends string = string> {
  choice: Chosen;
  note: string | null;
  /** Answers to a plan's questions, by id. */
  answers: Record<string, string>;
  by: string;
}

/** A pull request's watcher asks it, under the id of a run that has ended. No agent reads the answer. */
export const isWatchersGate = ({ kind }: Gate) => kind === 'watch' || kind === 'merge';

export function choicesOf(kind: GateKind): string[] {
  // Only a gate about the branch's name offers that.
  return Object.keys(GATE_CHOICES[kind]).filter((choice) => choice !== 'rename');
}

/** A gate that an earlier build left open takes today's choices, though it published fewer. */
export function withCurrentChoices(gate: Gate): Gate {
  return gate.kind === 'stop_condition' ? { ...gate, choices: choicesOf(gate.kind) } : gate;
}

export function planGateId(revision: number): string {
  return `plan-${revision}`;
}

const NO_NOTE = 'That answer needs a note.';

/** Why a gate cannot take an answer, or null when it can. */
export function answerProblem(
  gate: Gate,
  { choice, note, answers }: Omit<Answer, 'by'>,
): Explanation | null {
  if (!gate.choices.includes(choice)) {
    return [
      `"${choice}" is not a choice at ${gate.id}.`,
      `Choose one of: ${gate.choices.join(', ')}.`,
    ];
  }
  if (choice === 'rename' && !note) return [NO_NOTE, "Give the branch's new name as the note."];
  if (choice === 'revise' && !note && Object.keys(answers).length === 0) {
    return [NO_NOTE, 'Say what should change.'];
  }
  if (choice === 'clear' && !note) {
    return [NO_NOTE, 'Say what you decided. Clearing lets the run go on.'];
  }

  const questions = gate.questions ?? [];
  const unknown = Object.keys(answers).find((id) => !questions.some((each) => each.id === id));
  if (unknown !== undefined) {
    const ids = questions.map((question) => question.id).join(', ');
    return [
      `The plan has no question "${unknown}". It has: ${ids || 'none'}.`,
      'Change that answer, or leave it out.',
    ];
  }
  if (choice !== 'approve') return null;
  const open = questions.find((question) => !answerTo(question, answers));
  return open
    ? [
        `Question ${open.id} has no default: ${open.text}`,
        `It needs your answer first (--answer ${open.id}=TEXT).`,
      ]
    : null;
}

/** The person's answer, or else the recommended default. */
export function answerTo(question: Question, answers: Answer['answers']): string | null {
  const given = Object.hasOwn(answers, question.id) ? answers[question.id]?.trim() : null;
  return given || question.default || null;
}
