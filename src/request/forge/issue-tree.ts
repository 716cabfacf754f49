// An issue as a task, and its sub-issues as a graph.
import { InputError } from '../../domain/errors.js';
import { referenceTo, sameRepo, type Ticket } from '../../domain/forge/forge.js';
import { keyOf } from '../../domain/forge/tickets.js';
import { graphProblems, planOfGraph } from '../../domain/team/graph.js';
import type { SubIssue } from '../../domain/handoffs/handoffs.js';
import { LIMITS } from '../../domain/limits.js';
import { clip } from '../../domain/text.js';
import {
  conditionsInIssue,
  type IssueCondition,
  unreadNotice,
} from '../../domain/gates/written-conditions.js';
import type { Forge, Issue } from '../../forge/forge.js';
import { issueMaterial, titleOf } from '../../forge/text/material.js';
import { isByQuintet } from '../../domain/pulls/reviews.js';

const CONTEXT_CHARS = 3000;

interface IssueTree {
  ticket: Ticket;
  material: string;
  conditions: IssueCondition[];
  /** The open issues that block it. */
  blockers: Issue[];
  notices: string[];
}

function subIssueOf(parent: Issue, issue: Issue, read: IssueTree, siblings: Issue[]): SubIssue {
  const isSibling = ({ id }: Issue) => siblings.some((each) => each.id === id);
  const context = `It is a part of this:\n\n${clip(issueMaterial(parent, []), CONTEXT_CHARS)}`;
  return {
    key: keyOf(issue.ref),
    title: titleOf(issue),
    body: `${clip(read.material, LIMITS.noteChars - context.length - 2)}\n\n${context}`,
    acceptance: [],
    owns: [],
    after: read.blockers.filter(isSibling).map(({ ref }) => keyOf(ref)),
    stopConditions: read.conditions.map(({ text }) => text),
    // The run cannot finish these itself, so a person says when they are out of the way.
    startConditions: read.blockers
      .filter((blocker) => !isSibling(blocker))
      .map((blocker) => `${referenceTo(blocker.ref)}, which blocks it, is done`),
  };
}

/** `levels` is how many levels of sub-issues may lie below it; null reads none. */
export async function readIssueTree(
  forge: Forge,
  issue: Issue,
  levels: number | null,
): Promise<IssueTree> {
  const { ref, has } = issue;
  const name = referenceTo(ref);
  const site = forge.provider.name;
  const [comments, linked = [], blockers = [], conditions] = await Promise.all([
    has.comments ? forge.listComments(ref) : [],
    has.subIssues && levels !== null ? forge.listLinks(ref, 'subIssues') : [],
    has.blockers ? forge.listLinks(ref, 'blockers') : [],
    conditionsInIssue(issue.body, name),
  ]);
  const open = linked.filter((each) => each.open);
  const parts = open.filter((each) => sameRepo(each.ref, ref));
  const byPeople = comments.filter(({ body }) => !isByQuintet(body));
  const read: IssueTree = {
    ticket: {
      issue: ref,
      conditions: conditions.map(({ id, text }) => ({ id, text })),
      parts: {},
      partsElsewhere: parts.length < open.length,
    },
    material: issueMaterial(issue, byPeople),
    conditions,
    blockers: blockers.filter((each) => each.open),
    notices: [
      ...unreadNotice(issue.body, conditions.length, name),
      ...open
        .filter((each) => !parts.includes(each))
        .map((each) => `${referenceTo(each.ref)} is in another repository, and is left out.`),
      ...conditions
        .filter(({ ticked }) => ticked)
        .map(({ id }) => `${id} is ticked in ${name}, but a tick on ${site} clears nothing.`),
    ],
  };
  if (parts.length === 0 || levels === null) return read;
  if (levels === 0) {
    throw new InputError(
      `The sub-issues of ${name} lie more than ${LIMITS.depth} levels down.`,
      'Run that issue by itself.',
    );
  }

  const subIssues = await Promise.all(
    parts.map(async (part) => {
      const own = await readIssueTree(forge, part, levels - 1);
      return { own, subIssue: subIssueOf(issue, part, own, parts) };
    }),
  );
  for (const { own, subIssue } of subIssues) {
    read.ticket.parts[subIssue.key] = own.ticket;
    read.notices.push(...own.notices);
    if (own.material.length > LIMITS.noteChars - CONTEXT_CHARS) {
      read.notices.push(`${subIssue.key} is long, and its agents get only its beginning.`);
    }
  }
  const graph = subIssues.map(({ subIssue }) => subIssue);
  const [problem] = graphProblems(graph);
  if (problem) {
    throw new InputError(
      `The blocked-by links under ${name} make no graph. ${problem}`,
      `Mend them on ${site}.`,
    );
  }
  read.ticket.plan = planOfGraph(titleOf(issue), graph);
  if (Buffer.byteLength(JSON.stringify(read.ticket)) > LIMITS.graphBytes) {
    throw new InputError(
      `The sub-issues of ${name} are over ${LIMITS.graphBytes} bytes together.`,
      'Run them one by one.',
    );
  }
  return read;
}
