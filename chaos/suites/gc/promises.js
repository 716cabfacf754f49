// What must hold while `gc` races with runs, judged from its own reports, the agent's log and git.

function* takesNothingInUse({ collections, calls, starts }) {
  for (const { beside, removed } of collections) {
    for (const { kind } of removed.filter(({ name }) => name === beside)) {
      yield `gc removed the ${kind} of ${beside}, which was at work.`;
    }
  }
  for (const { seat } of calls.filter(({ missesBuilt }) => missesBuilt)) {
    yield `${seat} got a checkout without the implementer's ignored file.`;
  }
  for (const { id, error } of starts.filter((start) => start.error)) {
    yield `${id} could not start: ${error}`;
  }
}

function* keepsWork({ work }) {
  for (const [what, isThere] of Object.entries(work)) if (!isThere) yield `${what} is lost.`;
}

function* nextOneFinishes({ collections, left }) {
  for (const { name = 'anything', error } of collections.flatMap(({ failed }) => failed)) {
    yield `gc could not remove ${name}: ${error}`;
  }
  for (const name of left) yield `The last gc has left ${name}.`;
}

export const PROMISES = {
  'gc never takes what a live run needs': takesNothingInUse,
  'gc never takes the only copy of any work': keepsWork,
  'The gc after a killed one finishes its job': nextOneFinishes,
};
