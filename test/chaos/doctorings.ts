// For each suite of the crash test: the words of a breach, and a change to sound evidence that must give it.

type Data = ReturnType<typeof JSON.parse>;
type Doctor = (trial: Data, all: Data) => unknown;

const last = ({ workflows }: Data, activity: string) =>
  workflows[0].history.findLast((step: Data) => step.activity === activity).result;
const setInEach = (list: Data[], fields: object) =>
  list.forEach((each) => Object.assign(each, fields));
const dropSteps = ({ workflows: [own] }: Data, isDropped: (step: Data) => boolean) =>
  (own.history = own.history.filter((step: Data) => !isDropped(step)));

export const DOCTORINGS: Record<string, Record<string, Doctor>> = {
  runs: {
    'Gave up': (trial) => (trial.lost = 'Gave up'),
    'no approved plan': (trial) => dropSteps(trial, ({ note }) => note === 'decision'),
    'no approving review': (trial) => (last(trial, 'review').handoff.verdict = 'blocked'),
    'no passing verification': (trial) => (last(trial, 'verify').checks[0].outcome = 'failed'),
    'did not see the tree': ({ workflows }) => (workflows[0].commits[0].tree = 'another'),
    'what a reader wrote': ({ workflows }) => workflows[0].files.push('scribble-1'),
    'No process gave the verdict': ({ checks }) => setInEach(checks, { passed: false }),
    'took no baseline': (trial) => (trial.baseTree = 'another'),
    'other than the person': ({ workflows }) =>
      workflows[0].history.push({ signal: 'approvePlan' }),
    'not taken just once': ({ workflows: [{ history }] }) => history.push(...history),
    'before the person approved': ({ calls }) => setInEach(calls, { at: 0 }),
    'is lost: failed': ({ workflows }) => (workflows[0].state = 'failed'),
    'has 2 commits': ({ workflows: [{ commits }] }) => commits.push(commits[0]),
    'thrown away': ({ calls }) => calls.push({ ...calls[0], call: 'again', finished: true }),
    'in its conversation': ({ calls }) => setInEach(calls, { conversation: null }),
    'which is lost': ({ workflows }) => (workflows[0].files = []),
    'in no checkpoint': ({ calls }) => (calls[0].scribbled = 'scribble-1'),
    'index was changed': ({ user }) => (user.after['repo/.git/index'] = 'another'),
    'left running': (_trial, all) => all.strays.push({ pid: 1, command: 'sleep' }),
    'of an earlier turn was alive': ({ calls }) => calls[1].overlaps.push(calls[0].call),
  },
  sandbox: {
    'explorer ran outside': ({ calls }) => (calls[0].confined = false),
    'The check of': ({ checks }) => setInEach(checks, { confined: false }),
  },
  continuing: {
    'never continued': (trial) => dropSteps(trial, ({ continued }) => continued),
    '0 times': (trial) => dropSteps(trial, ({ note }) => note === 'ignored'),
    '2 times': ({ workflows: [{ history }] }) => history.push(...history),
    'reached no agent': ({ sent, workflows }) => {
      sent.push({ name: 'tell', argument: { request: 'r', text: 'Unread' }, accepted: true });
      workflows[0].history.push({ note: 'decision', request: 'r', text: 'said' });
    },
  },
  proof: {
    'has grade "tested"': ({ findings }) => (findings.grade = 'tested'),
    'has doubts': ({ findings }) => findings.doubts.push('unnoticed in fee.js'),
    'another fee.js': ({ committed }) => (committed['fee.js'] = ''),
  },
  attempts: {
    'has winner 3': ({ findings }) => (findings.winner = 3),
    'has repeated': ({ findings }) => findings.repeated.push('implementer'),
    'another fee.js': ({ committed }) => (committed['fee.js'] = ''),
  },
  landing: {
    'has not landed': ({ runs }) => (runs[0].delivery.state = 'waiting'),
    "0 times in main's files": ({ main }) => (main.fileLines = []),
    "2 times in main's messages": ({ main }) => main.messageLines.push(...main.messageLines),
    '0 times in main.': ({ main }) => (main.commits = []),
    'on which no check passed': (trial) => (trial.checkedTrees = []),
    'is a merge': ({ main }) => main.merges.push('commit'),
    'conflict marker': ({ main }) => main.fileLines.push('======='),
    'The stash was changed': ({ user }) => (user.after['The stash'] = ''),
  },
  watching: {
    '2 pull requests': (trial) => (trial.pulls = 2),
    '4 commits': ({ commits }) => commits.push(commits[0]),
    'in 4 runs': ({ calls }) => calls.push({ ...calls[0], runId: 'another' }),
    'posted twice': ({ comments }) => comments.push(`${comments[0]}\nEdited since.`),
    'merged twice': ({ writes }) => writes.push({ kind: 'merge', approved: true }),
    'got 0 answers': (trial) => (trial.comments = []),
    'did comment with no authority': ({ scenario }) => (scenario.allow = []),
    'did merge with no authority': ({ scenario }) => (scenario.allow = []),
    'before a maintainer approved': ({ writes }) => setInEach(writes, { approved: false }),
    'Another head': (trial) => (trial.mergedHead = 'another'),
    'had to merge it': (trial) => (trial.mergedBy = 'maintainer'),
    'no check passed': (trial) => (trial.checks = []),
    "stranger's words": ({ calls }) => calls[0].read.push('marked-stranger'),
    "maintainer's words": ({ calls }) => setInEach(calls, { read: [] }),
  },
  gc: {
    'which was at work': ({ collections }) =>
      collections.push({ beside: 'a', removed: [{ name: 'a', kind: 'logs' }], failed: [] }),
    'ignored file': ({ calls }) => (calls[0].missesBuilt = true),
    'could not start': ({ starts }) => starts.push({ id: 'a', error: 'No mirror' }),
    'edit is lost': ({ work }) => (work["The person's edit"] = false),
    'could not remove': ({ collections }) => collections[0].failed.push({ error: 'Locked' }),
    'has left': ({ left }) => left.push('.removing-1'),
  },
};
