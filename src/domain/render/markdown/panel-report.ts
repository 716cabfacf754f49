// A panel's report. The lead orders and weighs what the members found, but the evidence is printed
// from their own hand-offs, so nothing that it leaves out is lost.
import { claimIds, type Seat, type Template } from '../../team/panel.js';
import type { Conclusion } from '../../handoffs/panel-handoffs.js';
import { oneLine, paragraphs } from '../../text.js';

const TITLES: Record<Template, [report: string, standing: string, fallen: string]> = {
  research: ['Research', 'Findings', 'Not borne out'],
  review: ['Review', 'Findings', 'Disputed'],
  debug: ['Diagnosis', 'Causes, the likeliest first', 'Ruled out'],
};

const bullet = (text: string) => `- ${text.replaceAll('\n', '\n  ')}`;
const part = (title: string, items: string[], gap = '\n') =>
  items.length > 0 ? `## ${title}\n\n${items.join(gap)}` : '';

function evidenceFor(id: string, seats: Seat[]): string[] {
  const [key, number] = id.split('/');
  const { title, contribution } = seats.find((seat) => seat.key === key) ?? {};
  if (!contribution) return [];
  if ('evidence' in contribution) {
    const objections = seats.flatMap(({ key: other, contribution: theirs }) =>
      (theirs?.disagreements ?? [])
        .filter((each) => each.with === key)
        .map(({ about }) => `Against, says ${other}: ${about}`),
    );
    return [
      `${key} tested "${title}", and found it ${contribution.verdict}: ${contribution.summary}`,
      ...contribution.evidence.map(
        ({ supports, command, observation }) =>
          `${supports ? 'For' : 'Against'}: ${observation}${command ? ` (\`${command}\`)` : ''}`,
      ),
      ...objections,
    ];
  }
  const finding = contribution.findings[Number(number) - 1];
  if (!finding) return [];
  if ('claim' in finding) {
    return [`${finding.claim} (${key}; sources: ${finding.sources.join(', ')})`];
  }
  const unlocated = 'unlocated' in contribution && contribution.unlocated?.includes(Number(number));
  const place = `\`${finding.path}${finding.line ? `:${finding.line}` : ''}\`${unlocated ? ' (no such line)' : ''}`;
  return [
    `${place}, ${finding.severity}, says ${key}: ${finding.problem}\nEvidence: ${finding.evidence}\nFix: ${finding.fix}`,
  ];
}

export function reportOf(
  template: Template,
  question: string,
  seats: Seat[],
  conclusion: Conclusion,
): string {
  const [title, standing, fallen] = TITLES[template];
  const evidence = (ids: string[]) => ids.flatMap((id) => evidenceFor(id, seats)).map(bullet);
  const items = (stands: boolean) =>
    conclusion.items
      .filter((item) => item.stands === stands)
      .map(({ ids, text }, index) => `**${index + 1}.** ${text}\n\n${evidence(ids).join('\n')}`);
  const weighed = new Set(conclusion.items.flatMap(({ ids }) => ids));
  const fromAll = (name: 'tradeoffs' | 'openQuestions') => {
    const theirs = seats.flatMap(({ contribution }) =>
      contribution && 'tradeoffs' in contribution ? contribution[name] : [],
    );
    return [...new Set([...conclusion[name], ...theirs])].map(bullet);
  };
  const disagreements = seats.flatMap(({ key, contribution }) =>
    (contribution?.disagreements ?? []).map((each) =>
      bullet(`${key} against ${each.with}: ${each.about}`),
    ),
  );
  const missing = seats.flatMap(({ key, title: scope, contribution, failure }) =>
    failure
      ? bullet(
          `${key} (${scope}) ${contribution ? 'could not finish' : 'handed off nothing'}: ${failure}`,
        )
      : [],
  );
  const unweighed = evidence(claimIds(seats).filter((id) => !weighed.has(id)));
  const members = seats.map(({ key, title: scope, contribution }) =>
    bullet(`${key}: ${scope}. ${contribution?.summary ?? ''}`.trim()),
  );
  const sections = [
    `# ${title}: ${oneLine(question, 100)}`,
    conclusion.summary,
    part('Missing', missing),
    part(standing, items(true), '\n\n'),
    part(fallen, items(false), '\n\n'),
    part('Also found, and not weighed by the lead', unweighed),
    part('Disagreements', disagreements),
    part('Trade-offs', fromAll('tradeoffs')),
    part('Open questions', fromAll('openQuestions')),
    part('The panel', members),
  ];
  return `${paragraphs(...sections)}\n`;
}
