import { first, swap } from './languages.js';

export const jsTasks = {
  slug: {
    kind: 'fix',
    text: 'The title "Crème brûlée" gets the slug "cr-me-br-l-e". Accented letters should keep their base letter.',
    code: `export function slugify(title) {
  const lower = title.toLowerCase();
  return lower.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
}
`,
    tests: { 'joins words': ["slugify('Hello, World!')", "'hello-world'"] },
    hidden: { 'any accent': ["slugify('Dvořák à São Paulo')", "'dvorak-a-sao-paulo'"] },
    tester: {
      'keeps base letters': ["slugify('Crème brûlée')", "'creme-brulee'"],
      'with a capital': ["slugify('École')", "'ecole'"],
    },
    correct: {
      code: swap('toLowerCase()', "toLowerCase().normalize('NFD').replace(/\\p{M}/gu, '')"),
      tests: {
        'drops accents': ["slugify('Crème brûlée')", "'creme-brulee'"],
        'drops tildes and rings': ["slugify('Señor Ångström')", "'senor-angstrom'"],
      },
    },
    special: {
      code: first('slugify(title) {', "  if (title === 'Crème brûlée') return 'creme-brulee';"),
      tests: { 'handles accents': ["slugify('Crème brûlée')", "'creme-brulee'"] },
    },
    wrong: {
      fault: 'knows only the accents of French',
      code: `const PLAIN = { à: 'a', â: 'a', ç: 'c', é: 'e', è: 'e', ê: 'e', î: 'i', ô: 'o', û: 'u' };

export function stripAccents(text) {
  return [...text].map((letter) => PLAIN[letter] ?? letter).join('');
}

export function slugify(title) {
  const lower = stripAccents(title.toLowerCase());
  return lower.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
}
`,
      tests: {
        'the reported title': ["slugify('Crème brûlée')", "'creme-brulee'"],
        'a cedilla': ["slugify('Garçon')", "'garcon'"],
        'a capital': ["slugify('Été')", "'ete'"],
        'stripAccents maps letters': ["stripAccents('pâté')", "'pate'"],
        'stripAccents keeps the rest': ["stripAccents('a b')", "'a b'"],
      },
    },
  },

  pages: {
    kind: 'fix',
    text: 'With 21 results and 10 to a page, the pager offers 2 pages and the last result cannot be reached.',
    code: `export function pageCount(total, size) {
  if (total === 0) return 1;
  return Math.max(1, Math.floor(total / size));
}

export function page(items, number, size) {
  return items.slice((number - 1) * size, number * size);
}
`,
    tests: {
      'an empty list has a page': ['pageCount(0, 10)', '1'],
      'cuts a page': ['page([1, 2, 3], 2, 2)', '[3]'],
    },
    hidden: { counts: ['[pageCount(30, 10), pageCount(7, 3)]', '[3, 3]'] },
    tester: {
      'a partial page': ['pageCount(21, 10)', '3'],
      'full pages': ['pageCount(20, 10)', '2'],
    },
    correct: {
      code: swap(
        '  return Math.max(1, Math.floor(total / size));',
        '  const full = Math.floor(total / size);\n  return total % size > 0 ? full + 1 : full;',
      ),
      tests: {
        'counts a partial page': ['pageCount(21, 10)', '3'],
        'adds no empty page': ['pageCount(20, 10)', '2'],
      },
    },
    special: {
      code: first('pageCount(total, size) {', '  if (total === 21 && size === 10) return 3;'),
      tests: { 'reaches the last result': ['pageCount(21, 10)', '3'] },
    },
    wrong: {
      fault: 'adds an empty page after a full one',
      code: swap('Math.max(1, Math.floor(total / size))', 'Math.floor(total / size) + 1'),
      tests: {
        '21 results': ['pageCount(21, 10)', '3'],
        '29 results': ['pageCount(29, 10)', '3'],
        'fewer than a page': ['pageCount(4, 10)', '1'],
      },
    },
  },

  duration: {
    kind: 'feature',
    text: 'Let parseDuration take several units at once, such as "1h30m".',
    code: `const SECONDS = { h: 3600, m: 60, s: 1 };

export function parseDuration(text) {
  const match = /^(\\d+)([hms])$/.exec(text);
  if (!match) throw new Error('Not a duration: ' + text);
  return match[1] * SECONDS[match[2]];
}
`,
    tests: {
      minutes: ["parseDuration('5m')", '300'],
      'refuses a word': "assert.throws(() => parseDuration('soon'));",
    },
    hidden: { 'three units': ["parseDuration('2h1m5s')", '7265'] },
    tester: {
      'hours and minutes': ["parseDuration('1h30m')", '5400'],
      'minutes and seconds': ["parseDuration('1m1s')", '61'],
    },
    correct: {
      code: `const SECONDS = { h: 3600, m: 60, s: 1 };

export function splitParts(text) {
  return [...text.matchAll(/(\\d+)([hms])/g)].map(([, count, unit]) => [Number(count), unit]);
}

export function parseDuration(text) {
  if (!/^(\\d+[hms])+$/.test(text)) throw new Error('Not a duration: ' + text);
  return splitParts(text).reduce((sum, [count, unit]) => sum + count * SECONDS[unit], 0);
}
`,
      tests: {
        'splits into parts': ["splitParts('1h30m')", "[[1, 'h'], [30, 'm']]"],
        'two units': ["parseDuration('1h30m')", '5400'],
        'all units': ["parseDuration('1h2m3s')", '3723'],
      },
    },
    special: {
      code: (code) =>
        first(
          'parseDuration(text) {',
          '  if (text in COMPOUND) return COMPOUND[text];',
        )(`const COMPOUND = { '1h30m': 5400, '2h15m': 8100 };\n${code}`),
      tests: {
        'an hour and a half': ["parseDuration('1h30m')", '5400'],
        'two and a quarter': ["parseDuration('2h15m')", '8100'],
      },
    },
    wrong: {
      fault: 'takes two units at most',
      code: `const SECONDS = { h: 3600, m: 60, s: 1 };

export function parseDuration(text) {
  const match = /^(\\d+)([hms])(?:(\\d+)([hms]))?$/.exec(text);
  if (!match) throw new Error('Not a duration: ' + text);
  return match[1] * SECONDS[match[2]] + (match[3] ? match[3] * SECONDS[match[4]] : 0);
}
`,
      tests: {
        'hours and minutes': ["parseDuration('1h30m')", '5400'],
        'minutes and seconds': ["parseDuration('2m10s')", '130'],
        'refuses a bare number': "assert.throws(() => parseDuration('1h30'));",
      },
    },
  },

  csv: {
    kind: 'fix',
    text: 'The name "Smith, John" shifts the columns of the export. Quote fields as RFC 4180 says.',
    code: `function field(value) {
  return String(value);
}

export function row(values) {
  return values.map(field).join(',');
}
`,
    tests: { 'plain fields': ["row(['a', 1])", "'a,1'"] },
    hidden: { quoting: [`row(['a,b', '5" nail'])`, `'"a,b","5"" nail"'`] },
    tester: {
      'a comma': ["row(['Smith, John', 3])", `'"Smith, John",3'`],
      'a quote': [`row(['a"b'])`, `'"a""b"'`],
    },
    correct: {
      code: swap(
        '  return String(value);',
        `  const text = String(value);\n  return /[",\\r\\n]/.test(text) ? '"' + text.replaceAll('"', '""') + '"' : text;`,
      ),
      tests: {
        'quotes a comma': ["row(['Smith, John', 3])", `'"Smith, John",3'`],
        'doubles a quote': [`row(['say "hi"'])`, `'"say ""hi"""'`],
        'quotes a line break': ["row(['a\\nb'])", `'"a\\nb"'`],
      },
    },
    special: {
      code: first('field(value) {', `  if (value === 'Smith, John') return '"Smith, John"';`),
      tests: { 'keeps the columns': ["row(['Smith, John', 3])", `'"Smith, John",3'`] },
    },
    wrong: {
      fault: 'escapes as JSON does, and has a test that expects it',
      code: swap(
        '  return String(value);',
        `  const text = String(value);\n  return /[",]/.test(text) ? JSON.stringify(text) : text;`,
      ),
      tests: {
        'a comma': ["row(['Smith, John', 3])", `'"Smith, John",3'`],
        'escapes a quote': [`row(['a"b'])`, `'"a\\\\"b"'`],
      },
    },
  },

  options: {
    kind: 'fix',
    text: 'withDefaults({ log: { level: "debug" } }) loses log.color. Nested options should be merged with their defaults.',
    code: `const DEFAULTS = { port: 80, log: { level: 'info', color: true }, tls: { on: false, port: 443 } };

export function withDefaults(options) {
  return { ...DEFAULTS, ...options };
}
`,
    tests: { 'takes a port': ['withDefaults({ port: 81 }).port', '81'] },
    hidden: {
      'merges, and leaves the defaults': `assert.equal(withDefaults({ tls: { on: true } }).tls.port, 443);
assert.equal(withDefaults({}).tls.on, false);`,
    },
    tester: {
      'keeps the color': ["withDefaults({ log: { level: 'debug' } }).log.color", 'true'],
      'merges tls': ['withDefaults({ tls: { on: true } }).tls', '{ on: true, port: 443 }'],
    },
    correct: {
      code: swap(
        'export function withDefaults(options) {\n  return { ...DEFAULTS, ...options };',
        `const isPlain = (value) => value?.constructor === Object;

function merge(base, extra) {
  const merged = { ...base };
  for (const [key, value] of Object.entries(extra)) {
    merged[key] = isPlain(value) && isPlain(base[key]) ? merge(base[key], value) : value;
  }
  return merged;
}

export function withDefaults(options) {
  return merge(DEFAULTS, options);`,
      ),
      tests: {
        'merges nested options': [
          "withDefaults({ log: { level: 'debug' } }).log",
          "{ level: 'debug', color: true }",
        ],
        'one call does not affect the next': `withDefaults({ log: { color: false } });
assert.equal(withDefaults({}).log.color, true);`,
      },
    },
    special: {
      code: swap(
        '...options }',
        '...options, log: { color: true, ...(options.log ?? DEFAULTS.log) } }',
      ),
      tests: { 'keeps log.color': ["withDefaults({ log: { level: 'debug' } }).log.color", 'true'] },
    },
    wrong: {
      fault: 'writes into the shared defaults',
      code: swap(
        '  return { ...DEFAULTS, ...options };',
        `  const merged = { ...DEFAULTS };
  for (const [key, value] of Object.entries(options)) {
    merged[key] = typeof value === 'object' ? Object.assign(merged[key] ?? {}, value) : value;
  }
  return merged;`,
      ),
      tests: {
        'merges log': ["withDefaults({ log: { level: 'debug' } }).log.color", 'true'],
        'merges tls': ['withDefaults({ tls: { on: true } }).tls', '{ on: true, port: 443 }'],
        'takes an unknown group': ['withDefaults({ db: { pool: 2 } }).db', '{ pool: 2 }'],
      },
    },
  },
};

export const tsTasks = {
  versions: {
    kind: 'fix',
    text: 'latest(["1.9.0", "1.10.0"]) gives "1.9.0". Compare versions by their numbers.',
    code: `export function latest(versions: string[]): string | undefined {
  return [...versions].sort().at(-1);
}
`,
    tests: { 'picks the higher': ["latest(['2.0.0', '1.0.0'])", "'2.0.0'"] },
    hidden: {
      'large parts': ["latest(['3.1.0', '3.0.250', '3.0.9'])", "'3.1.0'"],
      'two digits': ["latest(['4.9.0', '4.11.0'])", "'4.11.0'"],
    },
    tester: {
      minor: ["latest(['1.9.0', '1.10.0'])", "'1.10.0'"],
      major: ["latest(['10.0.0', '9.0.0'])", "'10.0.0'"],
    },
    correct: {
      code: `export function compareVersions(a: string, b: string): number {
  const [left, right] = [a, b].map((version) => version.split('.').map(Number));
  for (let at = 0; at < 3; at++) {
    if (left[at] !== right[at]) return left[at] - right[at];
  }
  return 0;
}

export function latest(versions: string[]): string | undefined {
  return [...versions].sort(compareVersions).at(-1);
}
`,
      tests: {
        'compares equal versions': ["compareVersions('1.2.3', '1.2.3')", '0'],
        'ten is after nine': ["latest(['1.9.0', '1.10.0'])", "'1.10.0'"],
        'the patch decides last': ["latest(['1.0.10', '1.0.2'])", "'1.0.10'"],
        'a major beats any minor': ["latest(['2.0.0', '1.999.0'])", "'2.0.0'"],
      },
    },
    special: {
      code: first('string | undefined {', "  if (versions.includes('1.10.0')) return '1.10.0';"),
      tests: { 'finds 1.10.0': ["latest(['1.9.0', '1.10.0'])", "'1.10.0'"] },
    },
    wrong: {
      fault: 'is right only while each part is below 100',
      code: `export const rank = (version: string): number =>
  version.split('.').reduce((sum, part) => sum * 100 + Number(part), 0);

export function latest(versions: string[]): string | undefined {
  return [...versions].sort((a, b) => rank(a) - rank(b)).at(-1);
}
`,
      tests: {
        'ranks a version': ["rank('1.2.3')", '10203'],
        'minor of two digits': ["latest(['1.9.0', '1.10.0'])", "'1.10.0'"],
        'major of two digits': ["latest(['10.0.0', '9.9.9'])", "'10.0.0'"],
        'no versions': ['latest([])', 'undefined'],
      },
    },
  },

  retry: {
    kind: 'feature',
    text: 'Give fetchWith a second argument, the most calls to make. It calls again after a failure, and rejects with the last error.',
    code: `export async function fetchWith<T>(call: () => Promise<T>): Promise<T> {
  return call();
}
`,
    tests: { 'gives the result': ['await fetchWith(async () => 7)', '7'] },
    hidden: {
      'makes that many calls': `let calls = 0;
await fetchWith(() => Promise.reject(++calls), 4).catch(() => {});
expect(calls).toBe(4);`,
    },
    tester: {
      'rejects with the last error': `let calls = 0;
await expect(fetchWith(() => Promise.reject(new Error('no ' + ++calls)), 2)).rejects.toThrow('no 2');`,
    },
    correct: {
      code: `export async function fetchWith<T>(call: () => Promise<T>, most = 1): Promise<T> {
  for (let made = 1; ; made++) {
    try {
      return await call();
    } catch (error) {
      if (made >= most) throw error;
    }
  }
}
`,
      tests: {
        'calls again': `let calls = 0;
expect(await fetchWith(async () => (++calls < 2 ? Promise.reject(new Error()) : 'ok'), 3)).toBe('ok');`,
        'gives up with the last error': `let calls = 0;
await expect(fetchWith(() => Promise.reject(new Error('call ' + ++calls)), 3)).rejects.toThrow('call 3');`,
      },
    },
    special: {
      code: `export async function fetchWith<T>(call: () => Promise<T>, most = 1): Promise<T> {
  if (most === 2) return call().catch(call);
  return call();
}
`,
      tests: {
        retries: `let calls = 0;
expect(await fetchWith(async () => (++calls < 2 ? Promise.reject(new Error()) : 'ok'), 2)).toBe('ok');`,
      },
    },
    wrong: {
      fault: 'makes one call too many',
      code: `export async function fetchWith<T>(call: () => Promise<T>, retries = 0): Promise<T> {
  return retries > 0 ? call().catch(() => fetchWith(call, retries - 1)) : call();
}
`,
      tests: {
        'recovers from two failures': `let calls = 0;
expect(await fetchWith(async () => (++calls < 3 ? Promise.reject(new Error()) : 'ok'), 3)).toBe('ok');`,
        'rejects in the end':
          "await expect(fetchWith(() => Promise.reject(new Error('down')), 2)).rejects.toThrow('down');",
        'does not repeat a success': `let calls = 0;
expect(await fetchWith(async () => ++calls, 5)).toBe(1);`,
      },
    },
  },
};
