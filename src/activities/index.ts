import { attemptRunner } from './host/attempt.js';
import { baseline } from './judging/baseline.js';
import { checkBranchName, commit } from './judging/commit.js';
import { gather, integrate, rebase } from './judging/integrate.js';
import { prepare } from './checkouts/prepare.js';
import { explore, implement, judgePlan, plan, review } from './turns/roles.js';
import { verify } from './judging/verify.js';
import type { Dependencies } from './workspace.js';
import { recall, shelve } from './host/child-state.js';
import { allowEdits, checkpoint } from './turns/edits.js';
import { wrapUp } from './checkouts/wrap-up.js';
import { assign, conclude, contribute, report, tidyShared } from './turns/panel.js';
import { relay, unreadMail } from './turns/turn-inbox.js';
import * as forge from './forge/forge.js';
import { notify } from './host/notify.js';

const reporting = () => 'reporting';
const publishing = () => 'publishing';
const bySeat = ({ seat }: { seat: string }) => `seat ${seat}`;

export function createActivities(deps: Dependencies) {
  const inLane = attemptRunner(deps);
  return {
    prepare: inLane('work', prepare),
    baseline: inLane('verify', baseline),
    explore: inLane('work', explore),
    plan: inLane('work', plan),
    implement: inLane('work', implement),
    review: inLane('work', review),
    verify: inLane('verify', verify),
    commit: inLane('verify', commit),
    checkBranchName: inLane('verify', checkBranchName),
    checkpoint: inLane('work', checkpoint),
    allowEdits: inLane(({ turn }) => `edits ${turn}`, allowEdits, 'nothing'),
    judgePlan: inLane('work', judgePlan),
    integrate: inLane('verify', integrate),
    rebase: inLane('work', rebase),
    gather: inLane('work', gather),
    shelve: inLane('work', shelve),
    recall: inLane('work', recall),
    assign: inLane(bySeat, assign),
    contribute: inLane(bySeat, contribute),
    conclude: inLane(bySeat, conclude),
    tidyShared: inLane('work', tidyShared),
    unreadMail: inLane('work', unreadMail),
    report: inLane('work', report),
    relay: inLane(({ index }) => `message ${index}`, relay),
    postComment: inLane(reporting, forge.postComment, 'nothing'),
    tickBox: inLane(reporting, forge.tickBox, 'nothing'),
    compareBoxes: inLane(reporting, forge.compareBoxes, 'nothing'),
    fileSubIssues: inLane(publishing, forge.fileSubIssues, 'nothing'),
    push: inLane(publishing, forge.push),
    openPull: inLane(publishing, forge.openPull),
    comparePull: inLane(publishing, forge.comparePull),
    notify: inLane(({ notice }) => `notice ${notice.event} ${notice.gate}`, notify, 'nothing'),
    wrapUp: inLane('work', wrapUp),
  };
}

export type Activities = ReturnType<typeof createActivities>;
