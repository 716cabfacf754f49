import { breakTie } from './attempts/break-tie.js';
import { measureAttempt, openAttempt, takeAttempt } from './attempts/moving-work.js';
import { attemptRunner } from './host/attempt.js';
import { baseline } from './judging/baseline.js';
import { checkBranchName, commit } from './judging/commit.js';
import { integrate, rebase, showIntegrated } from './judging/integrate.js';
import { inspect } from './checkouts/inspect.js';
import { prepare } from './checkouts/prepare.js';
import { explore, implement, judgePlan, plan, review } from './turns/roles.js';
import type { TurnInput } from './turns/turn.js';
import { prove } from './judging/prove.js';
import { compareAttempts } from './judging/compare-attempts.js';
import { joinTests, TESTER_CHECKOUT, writeTests } from './turns/tester.js';
import { verify } from './judging/verify.js';
import type { Dependencies } from './dependencies.js';
import { loadChildState, saveChildState } from './host/child-state.js';
import { allowEdits, checkpoint } from './turns/edits.js';
import { wrapUp } from './checkouts/wrap-up.js';
import { assign, conclude, contribute, report, tidyShared } from './turns/panel.js';
import { relayMessage, seatsWithMail } from './turns/turn-inbox.js';
import * as forge from './forge/forge.js';
import { notify } from './host/notify.js';
import { readBranch, takeBranch } from './branch/follow-up.js';
import * as landing from './branch/landing.js';
import { addToPull, equipWatcher, readPullBranch } from './pulls/own-branch.js';
import { tryCommit } from './eval/find-task.js';
import { nextCommit } from './eval/past-commits.js';
import { layTrial, retireTrial, scoreTrial } from './eval/trials.js';

const reporting = () => 'reporting';
const publishing = () => 'publishing';
const besideSetup = ({ state }: TurnInput) => (state.setup === 'beside' ? 'reading' : 'work');
const bySeat = ({ seat }: { seat: string }) => `seat ${seat}`;

/** The keys are the names in workflows' histories, so none can change. */
export function createActivities(deps: Dependencies) {
  const using = attemptRunner(deps);
  return {
    prepare: using('work', prepare),
    inspect: using('verify', inspect),
    baseline: using('verify', baseline),
    explore: using(besideSetup, explore),
    plan: using(besideSetup, plan),
    implement: using('work', implement),
    review: using('work', review),
    verify: using('verify', verify),
    prove: using('verify', prove),
    compareAttempts: using('verify', compareAttempts),
    writeTests: using(() => TESTER_CHECKOUT, writeTests),
    joinTests: using('work', joinTests),
    openAttempt: using('work', openAttempt),
    measureAttempt: using('work', measureAttempt),
    breakTie: using('work', breakTie),
    takeAttempt: using('work', takeAttempt),
    commit: using('verify', commit),
    checkBranchName: using('verify', checkBranchName),
    checkpoint: using('work', checkpoint),
    allowEdits: using(({ turn }) => `edits ${turn}`, allowEdits, 'nothing'),
    judgePlan: using('work', judgePlan),
    integrate: using('verify', integrate),
    rebase: using('work', rebase),
    readBranch: using('work', readBranch),
    takeBranch: using('work', takeBranch),
    compareWithTarget: using('verify', landing.compareWithTarget),
    rebaseAndCheck: using('verify', landing.rebaseAndCheck),
    moveBranches: using('verify', landing.moveBranches),
    lendEnvironment: using('verify', landing.lendEnvironment),
    gather: using('work', showIntegrated),
    shelve: using('work', saveChildState),
    recall: using('work', loadChildState),
    assign: using(bySeat, assign),
    contribute: using(bySeat, contribute),
    conclude: using(bySeat, conclude),
    tidyShared: using('work', tidyShared),
    unreadMail: using('work', seatsWithMail),
    report: using('work', report),
    relay: using(({ index }) => `message ${index}`, relayMessage),
    postComment: using(reporting, forge.postComment, 'nothing'),
    tickBox: using(reporting, forge.tickBox, 'nothing'),
    compareBoxes: using(reporting, forge.compareBoxes, 'nothing'),
    fileSubIssues: using(publishing, forge.fileSubIssues, 'nothing'),
    push: using(publishing, forge.push),
    openPull: using(publishing, forge.openPull),
    readPullBranch: using('work', readPullBranch),
    addToPull: using(publishing, addToPull),
    equipWatcher: using(publishing, equipWatcher, 'nothing'),
    comparePull: using(publishing, forge.comparePull),
    notify: using(({ notice }) => `notice ${notice.event} ${notice.gate}`, notify, 'nothing'),
    nextCommit: using('verify', nextCommit),
    tryCommit: using('verify', tryCommit),
    layTrial: using('verify', layTrial),
    retireTrial: using('verify', retireTrial),
    scoreTrial: using('verify', scoreTrial),
    wrapUp: using('work', wrapUp),
  };
}

export type Activities = ReturnType<typeof createActivities>;
