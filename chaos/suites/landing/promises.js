// What must hold after follow-ups and landings, judged from git's reflogs and the check's own log.

function* everyRunLands({ runs }) {
  for (const { id, delivery } of runs) {
    if (delivery?.state !== 'landed') yield `${id} has not landed: ${delivery?.text}`;
  }
}

function* onceEach(items, list, where) {
  for (const item of items) {
    const count = list.filter((each) => each === item).length;
    if (count !== 1) yield `${item} is ${count} times in ${where}.`;
  }
}

function* noCommitLostOrDoubled({ runs, main, personsCommits }) {
  const made = runs.flatMap(({ id }) => [id, `${id}-f1`]);
  const messages = made.map((id) => `Of ${id}`);
  yield* onceEach(messages, main.messageLines, "main's messages");
  yield* onceEach(made, main.fileLines, "main's files");
  yield* onceEach(personsCommits, main.commits, 'main');
}

function* noUncheckedTree({ positions, checkedTrees, personsCommits }) {
  for (const { branch, commit, tree } of positions) {
    if (personsCommits.includes(commit) || checkedTrees.includes(tree)) continue;
    yield `${branch} was at ${commit}, on which no check passed.`;
  }
}

function* linearWithNoMarker({ main }) {
  for (const commit of main.merges) yield `${commit} is a merge.`;
  if (main.fileLines.some((line) => /^[<=>]{7}/.test(line))) yield 'main has a conflict marker.';
}

export const PROMISES = {
  'Every run lands': everyRunLands,
  'No commit is lost or doubled': noCommitLostOrDoubled,
  'No branch is at an unchecked tree': noUncheckedTree,
  'History is linear, with no marker': linearWithNoMarker,
};
