// The places at which a run's processes can be made to stand still. scripts/ and turn.js pass them.

export const times = (count, names) => Object.fromEntries(names.map((name) => [name, count]));

export const CHECKOUTS = ['mid-checkout', 'mid-snapshot', 'before-checkpoint', 'after-checkpoint'];
export const COMMITS = ['pre-commit', 'mid-commit', 'post-commit', 'before-branch', 'after-branch'];
export const FETCHES = ['before-fetch', 'after-fetch'];
export const MERGES = ['before-merge', 'after-merge'];
export const ROLES = ['explorer', 'planner', 'implementer', 'reviewer'];

export const turnsOf = (roles) => roles.flatMap((role) => [`${role}-working`, `${role}-answered`]);
