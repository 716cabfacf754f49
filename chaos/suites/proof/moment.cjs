// The project's tests load this. It tells from the files what Quintet is trying, and passes that moment.
const { spawnSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const path = require('node:path');

const read = (file) => readFileSync(file, 'utf8');
const { base, changes } = JSON.parse(read(path.join(process.env.CHAOS_RUN, 'scenario.json')));
const bare = (code) => code.replace(/\/\*.*?\*\/|\/\/.*|\s/g, '');
const isAllOf = (files) => Object.keys(files).every((name) => read(name) === files[name]);
const hasCodeOf = (files) => bare(read('fee.js')) === bare(files['fee.js']);

const hasTestsOf = (files) => read('fee.test.js') === files['fee.test.js'];

function moment() {
  if (isAllOf(base)) return 'baseline';
  if (changes.some(isAllOf)) return 'check';
  if (![base, ...changes].some(hasCodeOf)) return 'mutant';
  const isOwn = changes.some((each) => hasCodeOf(each) && hasTestsOf(each));
  return !isOwn && changes.some(hasCodeOf) && changes.some(hasTestsOf) ? 'cross-run' : 'experiment';
}

spawnSync('moment', [moment()]);
