/** A file for `node --test`, whose tests pass while their conditions hold. */
export const suite = (tests: Record<string, string>) => ({
  'a.test.js': `const test = require('node:test'), fs = require('fs'), assert = require('assert');
    const change = fs.existsSync('change.txt') ? fs.readFileSync('change.txt', 'utf8').trim() : '';
    ${Object.entries(tests)
      .map(([name, holds]) => `test('${name}', () => assert(${holds}));`)
      .join('\n')}`,
});
