import type { EvalReport } from '../../client/index.js';
import {
  armRows,
  findingsOf,
  hasFigures,
  passedOverLines,
  testsText,
} from '../../domain/eval/words.js';
import { clip, lines, paragraphs, plural } from '../../domain/text.js';
import { list, prose, table } from './parts.js';

function tasksView({ tasks, arms }: EvalReport): string {
  const names = Object.keys(arms);
  const rows = tasks.map(({ commit, subject, results }, index) => [
    `${index + 1}`,
    commit.slice(0, 7),
    ...names.map((name) => results[name]?.outcome ?? '-'),
    clip(subject, 50),
  ]);
  return rows.length > 0
    ? table([['Task', 'Commit', ...names, 'Subject'], ...rows], { indent: '  ' })
    : '';
}

const passedOverView = (search: EvalReport['search']) =>
  list(`Passed over, of ${plural(search.commits, 'commit')}`, passedOverLines(search));

export function evalView(report: EvalReport): string {
  const { search, tasks } = report;
  // Why commits were passed over matters most when too few were not.
  const isShort = tasks.length < search.wanted;
  return paragraphs(
    tasksView(report),
    isShort && passedOverView(search),
    hasFigures(report) && table(armRows(report), { indent: '  ' }),
    lines(...findingsOf(report).map(prose)),
  );
}

/** What only `show` has room for. */
export function evalDetailsView({ tasks, search }: EvalReport): string {
  const ofTasks = tasks.map(({ commit, source, tests, results }, index) =>
    list(
      `Task ${index + 1}, ${commit.slice(0, 7)}, from ${source}: ${testsText(tests)}`,
      Object.entries(results).map(([arm, { outcome, run, why }]) =>
        `${arm}: ${outcome}, in ${run}. ${why ?? ''}`.trim(),
      ),
    ),
  );
  return paragraphs(...ofTasks, tasks.length >= search.wanted && passedOverView(search));
}
