// The demo's agent, and an example of the command protocol. It follows a script and calls no model.
// It knows one task and one follow-up. Its first try at the task has the right fix, with a test that
// passes on the old code too. The reviewer misses that and the proof does not. Round 2 mends it,
// along with what the reviewer did find.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const send = (message) => console.log(JSON.stringify(message));
const read = (file) => readFileSync(file, 'utf8');

async function act(text) {
  send({ type: 'text', text });
  if (process.argv.includes('--paced')) await sleep(1200);
}

/** Takes the place of any tests of an earlier round. */
function setTests(cases) {
  const tests = Object.entries(cases).map(
    ([name, assertion]) => `\nawait test('rejects ${name}', () => {\n  ${assertion};\n});\n`,
  );
  const [old] = read('accounts.test.js').split("\nawait test('rejects");
  writeFileSync('accounts.test.js', old + tests.join(''));
}

function addGuard(condition, message) {
  const guard = `  if (${condition}) throw new Error('${message}');\n`;
  const source = read('accounts.js').replace(guard, '');
  writeFileSync('accounts.js', source.replace('  passwords.set', `${guard}$&`));
}

/** The name is empty too, so the old code throws as well. */
const IDLE_TESTS = { 'an empty password': "assert.throws(() => register('', ''))" };

const SOUND_TESTS = {
  'an empty password': "assert.throws(() => register('other', ''), /A password is required/)",
  'a blank password': "assert.throws(() => register('other', '  '), /A password is required/)",
};

const NOTES = [
  'register() throws for an empty password, and the old test is untouched.',
  'The new tests call register().',
  'Empty and blank passwords are both refused.',
  'The guard reads like the one for names.',
  'Nothing unsafe is added.',
  'The only literal is the message.',
  'There is no TODO.',
  'Callers can pass any string, so the guard can fire.',
  'Every added line runs.',
];

/** Runs the tests, and returns the part of a hand-off that says what was done. */
async function workDone(prompt) {
  await act('Run node --test');
  const { status } = spawnSync(process.execPath, ['--test']);
  // With --quick, and in a follow-up, the task is the plan's one step.
  const ids = /\bs1\b/.test(prompt) ? ['s1'] : ['1', '2'];
  return {
    kind: 'fix',
    steps: ids.map((id) => ({ id, status: 'done' })),
    evidence: [{ command: 'node --test', exitCode: status }],
  };
}

const emptyPasswords = {
  async explorer() {
    await act('Read accounts.js and its tests');
    return {
      summary: 'register() checks the name, but stores any password, even an empty one.',
      locations: [
        { path: 'accounts.js', why: 'register() stores the password' },
        { path: 'accounts.test.js', why: 'its tests' },
      ],
      conventions: ['Bad input throws an Error, and blank text counts as empty (accounts.js:4).'],
      impact: ['Callers of register() may now get an error.'],
    };
  },

  async planner() {
    await act('Write the plan');
    return {
      description: 'Reject empty passwords at registration',
      kind: 'fix',
      goal: 'Nobody can register an account that opens without a password.',
      steps: [
        { id: '1', text: 'In accounts.js, make register() throw for an empty password.' },
        { id: '2', text: 'Test it in accounts.test.js.' },
      ],
      acceptance: [
        'An empty password throws "A password is required".',
        'Other passwords work as before.',
      ],
      risks: ['Accounts that already have an empty password keep it.'],
    };
  },

  async implementer({ round, prompt }) {
    await act('Edit accounts.js and accounts.test.js');
    addGuard("password.trim() === ''", 'A password is required');
    setTests(round === 1 ? IDLE_TESTS : SOUND_TESTS);
    return {
      ...(await workDone(prompt)),
      summary:
        round === 1
          ? 'register() now throws for an empty password.'
          : 'The test threw for its empty name. It now has a name, and blank passwords are tested too.',
      fixes:
        round === 1
          ? []
          : [{ finding: 'F1', status: 'fixed', note: 'A test has a password of spaces.' }],
      commitMessage:
        'fix: reject empty passwords\n\nAn account with a blank password was open to anyone.',
    };
  },

  async reviewer() {
    await act('Read the change');
    const checklist = NOTES.map((note, index) => ({ item: index + 1, pass: true, note }));
    if (read('accounts.test.js').includes('a blank password')) {
      const rulings = [{ on: 'F1', accepted: true, why: 'The new test covers it.' }];
      return { verdict: 'approved', summary: 'F1 is fixed.', checklist, rulings };
    }
    checklist[2] = { item: 3, pass: false, note: 'A blank password is not tested: see F1.' };
    const finding = {
      id: 'F1',
      path: 'accounts.js',
      line: 5,
      problem: 'The guard trims, but no test has a password of spaces.',
      fix: 'Add that case to accounts.test.js.',
      why: 'Someone could remove the trim, and no test would notice.',
    };
    return {
      verdict: 'needs_changes',
      summary: 'One edge case has no test.',
      checklist,
      findings: [finding],
    };
  },
};

const TAKEN_TEST = `
await test('keeps the account of a name that is taken', () => {
  register('owner', 'first');
  assert.throws(() => register('owner', 'second'), /That name is taken/);
  assert.equal(login('owner', 'first'), true);
});
`;

const takenNames = {
  async implementer({ prompt }) {
    await act('Edit accounts.js and accounts.test.js');
    addGuard('passwords.has(name)', 'That name is taken');
    appendFileSync('accounts.test.js', TAKEN_TEST);
    return {
      ...(await workDone(prompt)),
      summary: 'register() now throws for a name that is taken.',
      commitMessage:
        'fix: reject a name that is taken\n\nAnyone could replace the password of an account.',
    };
  },

  async reviewer() {
    await act('Read the change');
    const checklist = NOTES.map((_, index) => ({ item: index + 1, pass: true, note: 'Scripted.' }));
    return { verdict: 'approved', summary: 'The first password still works.', checklist };
  },
};

const SCRIPTS = new Map([
  ['reject empty passwords', emptyPasswords],
  ['reject a name that is taken', takenNames],
]);

const request = await json(process.stdin);
const [, task = ''] = /# The task\s+`+text\n(.*)/.exec(request.prompt) ?? [];
const play = SCRIPTS.get(task.toLowerCase())?.[request.role];
send({ type: 'conversation', id: request.conversation ?? `${request.runId}-${request.role}` });
send(
  play
    ? { type: 'result', output: await play(request) }
    : {
        type: 'error',
        kind: 'other',
        message:
          'The scripted agent knows only the task "Reject empty passwords", and the follow-up "Reject a name that is taken". For any other, cancel this run and start one with --agent claude or --agent codex.',
      },
);
