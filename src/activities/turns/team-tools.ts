// The tools by which the members of a team see each other's work, and write to each other.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { AgentTool } from '../../agents/agent.js';
import { LIMITS } from '../../domain/limits.js';
import { jsonSchemaOf, problemsIn } from '../../domain/schema.js';
import type { SubIssueStatus } from '../../domain/team/team.js';
import type { TeamMessage, Mailbox } from '../../store/mailbox.js';
import type { Dependencies } from '../dependencies.js';
import type { RunEnvironment } from '../run/environment.js';

export const LEAD_SEAT = 'lead';

export interface Membership {
  /** The id of the run that leads the team. */
  team: string;
  seat: string;
}

export type TeamDeps = Pick<Dependencies, 'workList'> & Pick<RunEnvironment, 'redacted'>;

const messageSchema = z.object({
  to: z.string().describe(`An owner from work_list, or "${LEAD_SEAT}"`),
  text: z.string().trim().min(1).max(LIMITS.teamMessageChars),
});

function shown({ key, title, state, after, owns, acceptance }: SubIssueStatus) {
  return { owner: key, title, status: state, after, owns, acceptance };
}

/** `held` gives the messages that this turn has been shown, read or not. */
export function teamTools(
  deps: TeamDeps,
  { team, seat }: Membership,
  mailbox: Mailbox,
  held: () => TeamMessage[],
): AgentTool[] {
  async function send(input: unknown): Promise<string> {
    const parsed = messageSchema.safeParse(input);
    if (!parsed.success) throw new Error(problemsIn(parsed.error).join('; '));
    const { to, text } = deps.redacted(parsed.data);
    const others = (await deps.workList(team)).filter(({ key }) => key !== seat);
    const recipient = others.find(({ key }) => key === to);
    if (!recipient && to !== LEAD_SEAT) {
      throw new Error(
        `There is no teammate "${to}". Write to one of: ${[LEAD_SEAT, ...others.map(({ key }) => key)].join(', ')}.`,
      );
    }
    if (recipient && ['integrated', 'dropped', 'blocked'].includes(recipient.state)) {
      throw new Error(
        `${to} is ${recipient.state}, and takes no more turns. Tell the ${LEAD_SEAT}.`,
      );
    }

    const all = mailbox.all();
    if (all.filter(({ from }) => from === seat).length >= LIMITS.teamMessagesEach) {
      throw new Error(
        `You have sent your ${LIMITS.teamMessagesEach} messages. Put the rest in your hand-off.`,
      );
    }
    const received = [...held(), ...all.filter((each) => each.to === seat && each.read)];
    const depth = 1 + Math.max(0, ...received.map((each) => each.depth));
    if (depth > LIMITS.teamMessageChain) {
      throw new Error(
        `This exchange has gone back and forth ${LIMITS.teamMessageChain} times. Put the rest in your hand-off.`,
      );
    }
    const id = createHash('sha256')
      .update(JSON.stringify([seat, to, text]))
      .digest('hex')
      .slice(0, 16);
    mailbox.post({ id, from: seat, to, text, depth, at: new Date().toISOString(), read: false });
    return `Sent. Do not wait for an answer: if one comes, you will be given it.`;
  }

  return [
    {
      name: 'work_list',
      description: "The team's work: each part's owner, status, dependencies and acceptance.",
      inputSchema: jsonSchemaOf(z.object({})),
      call: async () => JSON.stringify((await deps.workList(team)).map(shown)),
    },
    {
      name: 'message_teammate',
      description:
        'Tell a teammate or the lead something that changes their work. It decides nothing.',
      inputSchema: jsonSchemaOf(messageSchema),
      call: send,
    },
  ];
}
