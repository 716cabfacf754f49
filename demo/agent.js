// The demo's agent, and an example of the command protocol. It follows a script and calls no model.
// Its first try has a real defect, which it then finds as the reviewer and mends in round 2.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const send = (message) => console.log(JSON.stringify(message));
const read = (file) => readFileSync(file, 'utf8');

async function act(text) {
  send({ type: 'text', text });
  if (process.argv.includes('--paced')) await sleep(1200);
}

function addTest(name, password) {
  if (read('accounts.test.js').includes(name)) return;
  const test = `await test('${name}', () => {
  assert.throws(() => register('other', '${password}'), /A password is required/);
});`;
  writeFileSync('accounts.test.js', `${read('accounts.test.js')}\n${test}\n`);
}

function setGuard(condition) {
  const guard = `  if (${condition}) throw new Error('A password is required');\n`;
  const source = read('accounts.js').replace(/.*A password is required.*\n/, '');
  writeFileSync('accounts.js', source.replace('  passwords.set', `${guard}$&`));
}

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

const roles = {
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

  async implementer({ round }) {
    await act('Edit accounts.js and accounts.test.js');
    setGuard(round === 1 ? "password === ''" : "password.trim() === ''");
    addTest('rejects an empty password', '');
    if (round > 1) addTest('rejects a password of spaces', '   ');
    await act('Run node --test');
    const { status } = spawnSync(process.execPath, ['--test']);
    return {
      summary:
        round === 1
          ? 'register() now throws for an empty password.'
          : 'Blank passwords are refused too.',
      steps: ['1', '2'].map((id) => ({ id, status: 'done' })),
      evidence: [{ command: 'node --test', exitCode: status }],
      fixes:
        round === 1
          ? []
          : [{ finding: 'F1', status: 'fixed', note: 'The guard trims, with a test.' }],
      commitMessage:
        'fix: reject empty passwords\n\nAn account with a blank password was open to anyone.',
    };
  },

  async reviewer() {
    await act('Read the change');
    const checklist = NOTES.map((note, index) => ({ item: index + 1, pass: true, note }));
    if (read('accounts.js').includes('password.trim()')) {
      const rulings = [{ on: 'F1', accepted: true, why: 'The guard trims, and a test shows it.' }];
      return { verdict: 'approved', summary: 'F1 is fixed and tested.', checklist, rulings };
    }
    checklist[2] = { item: 3, pass: false, note: 'A blank password gets through: see F1.' };
    const finding = {
      id: 'F1',
      path: 'accounts.js',
      line: 5,
      problem: 'A password of spaces is still accepted.',
      fix: 'Trim before comparing, as the check on the name does.',
      why: 'A blank password protects no more than an empty one.',
    };
    return {
      verdict: 'needs_changes',
      summary: 'One edge case is missed.',
      checklist,
      findings: [finding],
    };
  },
};

const request = await json(process.stdin);
send({ type: 'conversation', id: request.conversation ?? `${request.runId}-${request.role}` });
send({ type: 'result', output: await roles[request.role](request) });
