// Every task with the files of each attempt, as data. Importing this starts nothing.
//
// A task has the base's `code` and `tests`, and `hidden` tests that only the benchmark runs. Each
// attempt has its `code`, as a text or a function of the base's, and the `tests` that it adds or rewrites.
import { goTasks } from './go-tasks.js';
import { jsTasks, tsTasks } from './js-tasks.js';
import { go, js, python, rust, ts } from './languages.js';
import { pythonTasks } from './python-tasks.js';
import { rustTasks } from './rust-tasks.js';
import { unseenJsTasks, unseenPythonTasks } from './unseen-tasks.js';

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

function makeTask(language, name, task) {
  const project = (code, tests, file) => ({
    ...language.base,
    ...language.files(name, code, tests, file),
  });
  const attempt = ({ code: edit, tests, files, afterwards = (text) => text }) => {
    const code = typeof edit === 'string' ? edit : edit(task.code);
    const own = mapValues(language.files(name, code, { ...task.tests, ...tests }), afterwards);
    return {
      files: { ...language.base, ...own, ...files },
      oracle: project(code, { ...task.tests, ...task.hidden }),
    };
  };
  const base = project(task.code, task.tests);
  const { correct, special, wrong } = task;
  return {
    name: `${language.name}-${name}`,
    language,
    kind: task.kind,
    text: task.text,
    fault: wrong.fault,
    base,
    tester: { ...project(task.code, task.tester, 'acceptance'), ...base },
    attempts: mapValues({ correct, special, wrong }, attempt),
  };
}

const makeTasks = (sets) =>
  sets.flatMap(([language, own]) =>
    Object.entries(own).map(([name, task]) => makeTask(language, name, task)),
  );

export const tasks = makeTasks([
  [js, jsTasks],
  [ts, tsTasks],
  [python, pythonTasks],
  [go, goTasks],
  [rust, rustTasks],
]);

export const unseenTasks = makeTasks([
  [js, unseenJsTasks],
  [python, unseenPythonTasks],
]);
