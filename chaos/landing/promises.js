// What must hold after follow-ups and landings, judged from git's reflogs and the check's own log.

const countOf = (list, item) => list.filter((each) => each === item).length;

export function verdictsOnLanding({ runs, main, positions, checkedTrees, user, strays }) {
  const made = runs.flatMap(({ id }) => [id, `${id}-f1`]);
  const once = (list, what) => (item) =>
    countOf(list, item) === 1 ? [] : `${item} is ${countOf(list, item)} times in ${what}.`;
  const breaches = {
    'Every run lands': runs.flatMap(({ id, delivery }) =>
      delivery?.state === 'landed' ? [] : `${id}: ${delivery?.text}`,
    ),
    'No commit is lost or doubled': [
      ...made.map((id) => `Of ${id}`).flatMap(once(main.messageLines, "main's messages")),
      ...made.flatMap(once(main.fileLines, "main's files")),
      ...user.commits.flatMap(once(main.commits, 'main')),
    ],
    'No branch is at an unchecked tree': positions.flatMap(({ branch, commit, tree }) =>
      user.commits.includes(commit) || checkedTrees.includes(tree)
        ? []
        : `${branch} was at ${commit}.`,
    ),
    'History is linear, with no marker': [
      ...main.merges,
      ...main.fileLines.filter((line) => /^[<=>]{7}/.test(line)),
    ],
    "The person's edits survive": user.before === user.after ? [] : [`They are now: ${user.after}`],
    'Nothing is left running': strays.map(({ command }) => command),
  };
  return Object.entries(breaches).map(([promise, found]) => ({ promise, breaches: found }));
}
