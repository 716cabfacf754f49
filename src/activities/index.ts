import { attemptRunner } from './attempt.js';
import { baseline } from './baseline.js';
import { checkBranchName, commit } from './commit.js';
import { gather, integrate, rebase } from './integrate.js';
import { prepare } from './prepare.js';
import { explore, implement, judgePlan, plan, review } from './roles.js';
import { verify } from './verify.js';
import type { Dependencies } from './workspace.js';
import { recall, shelve } from './shelf.js';
import { allowEdits, checkpoint } from './settle.js';
import { wrapUp } from './wrap-up.js';
import { assign, conclude, contribute, report, tidyShared } from './panel.js';
import { relay, unreadMail } from './post.js';
import * as github from './github.js';
import { notify } from './notify.js';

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
    postComment: inLane(reporting, github.postComment, 'nothing'),
    tickBox: inLane(reporting, github.tickBox, 'nothing'),
    compareBoxes: inLane(reporting, github.compareBoxes, 'nothing'),
    fileSubIssues: inLane(publishing, github.fileSubIssues, 'nothing'),
    push: inLane(publishing, github.push),
    openPull: inLane(publishing, github.openPull),
    comparePull: inLane(publishing, github.comparePull),
    notify: inLane(({ notice }) => `notice ${notice.event} ${notice.gate}`, notify, 'nothing'),
    wrapUp: inLane('work', wrapUp),
  };
}

export type Activities = ReturnType<typeof createActivities>;
