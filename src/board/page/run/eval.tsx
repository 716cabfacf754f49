// An eval's report: the arms side by side, and what each did with each task.
import type { EvalReport } from '../../../client/index.js';
import {
  armRows,
  findingsOf,
  hasFigures,
  passedOverLines,
  testsText,
} from '../../../domain/eval/words.js';
import { plural } from '../../../domain/text.js';
import { Pill } from '../parts/marks.js';
import { List } from '../parts/text.js';
import { hrefOf } from '../route.js';

function Heads({ names }: { names: string[] }) {
  return (
    <thead>
      <tr>
        {names.map((name) => (
          <th key={name} scope="col">
            {name}
          </th>
        ))}
      </tr>
    </thead>
  );
}

function Arms({ report }: { report: EvalReport }) {
  const [names = [], ...rows] = armRows(report);
  return (
    <section class="eval">
      <h3>Arms</h3>
      <table>
        <Heads names={names} />
        <tbody>
          {rows.map(([arm, ...figures]) => (
            <tr key={arm}>
              <th scope="row">{arm}</th>
              {figures.map((figure, at) => (
                <td key={at}>{figure}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Tasks({ report: { tasks, arms } }: { report: EvalReport }) {
  const names = Object.keys(arms);
  return (
    <section class="eval">
      <h3>Tasks</h3>
      <table>
        <Heads names={['Commit', ...names]} />
        <tbody>
          {tasks.map(({ commit, subject, tests, results }) => (
            <tr key={commit}>
              <th scope="row">
                {subject}
                <small>
                  {commit.slice(0, 7)} · {testsText(tests)}
                </small>
              </th>
              {names.map((name) => {
                const result = results[name];
                return (
                  <td key={name}>
                    {result && (
                      <a href={hrefOf('runs', result.run)} title={result.why ?? undefined}>
                        <Pill state={result.outcome} />
                      </a>
                    )}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function Eval({ report }: { report: EvalReport }) {
  const { tasks, search } = report;
  return (
    <>
      {hasFigures(report) && <Arms report={report} />}
      <List title="What that shows" items={findingsOf(report)} />
      {tasks.length > 0 && <Tasks report={report} />}
      <List
        title={`Passed over, of ${plural(search.commits, 'commit')}`}
        items={passedOverLines(search)}
      />
    </>
  );
}
