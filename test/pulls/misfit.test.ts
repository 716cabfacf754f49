import { expect, test } from '@jest/globals';
import { whyItMisfits } from '../../src/domain/pulls/misfit.js';
import { providerOf } from '../../src/forge/providers.js';

const GIT = {
  conflicts: { conflicts: true, isBehind: true },
  behind: { conflicts: false, isBehind: true },
  level: { conflicts: false, isBehind: false },
};

test.each([
  ['gitea', 'unknown', 'conflicts', 'conflicts'],
  ['gitea', 'unknown', 'behind', null],
  ['gitea', 'conflicts', 'behind', null],
  ['gitea', 'behind', 'behind', 'behind'],
  ['github', 'conflicts', 'behind', 'behind'],
  ['github', 'conflicts', 'level', null],
] as const)('when %s says %s and git says %s, the misfit is %s', (type, said, found, why) =>
  expect(whyItMisfits(said, GIT[found], providerOf({ type }).capabilities)).toBe(why),
);
