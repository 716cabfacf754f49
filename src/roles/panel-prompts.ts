import type { PanelTask, PanelSpec, Seat } from '../domain/team/panel.js';
import { known } from '../domain/errors.js';
import { fenced, paragraphs } from '../domain/text.js';
import { type Briefing, prompt } from './frame.js';
import { commitsSection, verdictsSection } from './sections/given-change.js';
import { bullets, section } from './markup.js';
import { type Change, changeSection } from './sections/review.js';

const panelOf = ({ spec }: Briefing): PanelSpec => known(spec.panel, 'panel');

/** A hand-off, with the id by which each of its findings can be referred to. */
function contributionOf({ key, title, contribution, failure }: Seat): string {
  if (!contribution) return `## ${key}: ${title}\n\nIt handed off nothing: ${failure}`;
  const numbered =
    'findings' in contribution
      ? {
          ...contribution,
          findings: contribution.findings.map((finding, index) => ({
            id: `${key}/${index + 1}`,
            ...finding,
          })),
        }
      : { id: key, ...contribution };
  return paragraphs(`## ${key}: ${title}`, fenced(JSON.stringify(numbered, null, 1), 'json'));
}

const underReview = ({ state }: Briefing, change: Change) =>
  paragraphs(commitsSection(change.commits), changeSection(change), verdictsSection(state.current));

export function assignPrompt(briefing: Briefing): string {
  const { template, size } = panelOf(briefing);
  const { planFeedback, panel, revisionNotes } = briefing.state;
  return prompt(
    { brief: `panel/${template}-assign`, access: 'read' },
    briefing,
    section('The panel', `Hand off exactly ${size} assignments.`),
    planFeedback &&
      section(
        'Your last assignments',
        bullets((panel?.seats ?? []).map(({ title, brief }) => `${title}: ${brief}`)),
        bullets(revisionNotes.slice(0, -1), 'What the person said of earlier ones:'),
        fenced(planFeedback),
      ),
  );
}

const PANEL_TASKS: Record<Exclude<PanelTask, 'work'>, string> = {
  challenge:
    "Now challenge the others' evidence, below. Repeat their experiments where you doubt them, and put each objection in `disagreements`. If their evidence defeats your hypothesis, say so. Then hand off your whole result again.",
  mail: 'Messages have come since you handed off. Check what they claim, and hand off your whole result again, changed or not.',
};

export function panelistPrompt(
  briefing: Briefing,
  seat: Seat,
  task: PanelTask,
  change: Change | null,
): string {
  const { template } = panelOf(briefing);
  const others = known(briefing.state.panel, 'panel').seats.filter(({ key }) => key !== seat.key);
  return prompt(
    { brief: `panel/${template}`, access: template === 'debug' ? 'write' : 'read' },
    briefing,
    section(
      `Your assignment, as ${seat.key}`,
      seat.title,
      seat.brief,
      bullets(
        others.map(({ key, title }) => `${key}: ${title}`),
        'The others have:',
      ),
    ),
    change && underReview(briefing, change),
    task !== 'work' &&
      section('This turn', PANEL_TASKS[task], 'What you handed off:', contributionOf(seat)),
    task === 'challenge' && section('What the others found', ...others.map(contributionOf)),
  );
}

export function concludePrompt(briefing: Briefing, change: Change | null): string {
  const { seats } = known(briefing.state.panel, 'panel');
  return prompt(
    { brief: 'panel/conclude', access: 'read' },
    briefing,
    change && underReview(briefing, change),
    section("The members' reports", ...seats.map(contributionOf)),
  );
}
