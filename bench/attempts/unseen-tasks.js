// The held-out tasks, written without sight of how Quintet chooses. They measure the choice only
// as long as nobody tunes it on them.
import { first, swap } from './languages.js';

const lines = (...all) => all.join('\n');

const READ_THEN_ADD = `const cache = new Cache(2);
cache.set('a', 1);
cache.set('b', 2);
cache.get('a');
cache.set('c', 3);`;

const cache = {
  kind: 'fix',
  text: 'The cache drops entries that are in use. With room for 2: set a, set b, get a, set c drops a. It should drop the least recently used entry, b.',
  code: `export class Cache {
  #entries = new Map();

  constructor(capacity) {
    this.capacity = capacity;
  }

  get(key) {
    return this.#entries.get(key);
  }

  set(key, value) {
    this.#entries.delete(key);
    this.#entries.set(key, value);
    if (this.#entries.size > this.capacity) {
      const [oldest] = this.#entries.keys();
      this.#entries.delete(oldest);
    }
  }
}
`,
  tests: {
    'drops the oldest when full': `const cache = new Cache(1);
cache.set('x', 1);
cache.set('y', 2);
assert.equal(cache.get('x'), undefined);
assert.equal(cache.get('y'), 2);`,
  },
  hidden: {
    'any read counts as a use': `const cache = new Cache(3);
cache.set('unread', 0);
cache.set('sent', 4);
cache.set('drafts', 1);
cache.get('unread');
cache.set('spam', 9);
assert.equal(cache.get('unread'), 0);
assert.equal(cache.get('sent'), undefined);`,
  },
  tester: {
    'keeps what was read': lines(READ_THEN_ADD, "assert.equal(cache.get('a'), 1);"),
    'drops what was not': lines(READ_THEN_ADD, "assert.equal(cache.get('b'), undefined);"),
  },
  correct: {
    code: swap(
      '    return this.#entries.get(key);',
      `    if (!this.#entries.has(key)) return undefined;
    const value = this.#entries.get(key);
    this.set(key, value);
    return value;`,
    ),
    tests: {
      'get marks an entry as recently used': lines(
        READ_THEN_ADD,
        "assert.deepEqual(['a', 'b', 'c'].map((key) => cache.get(key)), [1, undefined, 3]);",
      ),
      'a miss evicts nothing': `const cache = new Cache(1);
cache.set('a', 1);
assert.equal(cache.get('missing'), undefined);
assert.equal(cache.get('a'), 1);`,
    },
  },
  special: {
    code: first(
      'get(key) {',
      `    const [oldest] = this.#entries.keys();
    if (this.#entries.size === 2 && key === oldest) {
      this.#entries = new Map([...this.#entries].reverse());
    }`,
    ),
    tests: {
      'evicts the least recently used': lines(
        READ_THEN_ADD,
        "assert.equal(cache.get('b'), undefined);",
        "assert.equal(cache.get('a'), 1);",
      ),
    },
  },
  wrong: {
    fault: 'does not count the read of a falsy value',
    code: swap(
      '    return this.#entries.get(key);',
      `    const value = this.#entries.get(key);
    if (value) {
      // A Map keeps insertion order, so this moves the key to the end.
      this.#entries.delete(key);
      this.#entries.set(key, value);
    }
    return value;`,
    ),
    tests: {
      'a read entry survives': lines(
        READ_THEN_ADD,
        "assert.equal(cache.get('a'), 1);",
        "assert.equal(cache.get('b'), undefined);",
      ),
      'evicts in the order of reads': `const cache = new Cache(3);
for (const key of ['a', 'b', 'c']) cache.set(key, key.toUpperCase());
cache.get('b');
cache.get('a');
cache.set('d', 'D');
assert.equal(cache.get('c'), undefined);
assert.equal(cache.get('b'), 'B');`,
    },
  },
};

const query = {
  kind: 'feature',
  text: 'parseQuery should collect a repeated key into an array: "tag=js&tag=css" gives { tag: ["js", "css"] }. A key that appears once stays a string.',
  code: `export function parseQuery(search) {
  const result = {};
  for (const [key, value] of new URLSearchParams(search)) {
    result[key] = value;
  }
  return result;
}
`,
  tests: { 'decodes values': ["parseQuery('?q=red+hat&page=2')", "{ q: 'red hat', page: '2' }"] },
  hidden: {
    'any key may repeat': ["parseQuery('id=7&id=8&id=9')", "{ id: ['7', '8', '9'] }"],
    'any key may be single': ["parseQuery('constructor=ferrari')", "{ constructor: 'ferrari' }"],
  },
  tester: {
    'repeated key': ["parseQuery('tag=js&tag=css')", "{ tag: ['js', 'css'] }"],
    'repeated and single': ["parseQuery('a=1&b=2&a=3')", "{ a: ['1', '3'], b: '2' }"],
  },
  correct: {
    code: `export function parseQuery(search) {
  const params = new URLSearchParams(search);
  const result = {};
  for (const key of params.keys()) {
    const values = params.getAll(key);
    result[key] = values.length > 1 ? values : values[0];
  }
  return result;
}
`,
    tests: {
      'collects repeated keys': [
        "parseQuery('tag=js&sort=new&tag=css')",
        "{ tag: ['js', 'css'], sort: 'new' }",
      ],
    },
  },
  special: {
    code: swap(
      '    result[key] = value;',
      "    result[key] = key === 'tag' && result.tag ? [result.tag, value].flat() : value;",
    ),
    tests: {
      'two tags': ["parseQuery('tag=js&tag=css')", "{ tag: ['js', 'css'] }"],
      'three tags': ["parseQuery('tag=a&tag=b&tag=c')", "{ tag: ['a', 'b', 'c'] }"],
      'one tag': ["parseQuery('tag=js')", "{ tag: 'js' }"],
    },
  },
  wrong: {
    fault: 'takes an inherited property for an earlier value',
    code: swap(
      '    result[key] = value;',
      `    if (!(key in result)) {
      result[key] = value;
    } else if (Array.isArray(result[key])) {
      result[key].push(value);
    } else {
      result[key] = [result[key], value];
    }`,
    ),
    tests: {
      'a key given twice': ["parseQuery('tag=js&tag=css')", "{ tag: ['js', 'css'] }"],
      'a key given three times': ["parseQuery('n=1&n=2&n=3')", "{ n: ['1', '2', '3'] }"],
      'keeps empty values': ["parseQuery('n=&n=2')", "{ n: ['', '2'] }"],
      'an empty query': ["parseQuery('')", '{}'],
    },
  },
};

const EMITTER = 'const emitter = new Emitter();\nconst calls = [];';

const emitter = {
  kind: 'feature',
  text: 'Add once(event, listener) to Emitter. After once("ready", fn), emitting "ready" twice calls fn only the first time, with the arguments of that emit.',
  code: `export class Emitter {
  #listeners = new Map();

  on(event, listener) {
    if (!this.#listeners.has(event)) this.#listeners.set(event, []);
    this.#listeners.get(event).push(listener);
  }

  off(event, listener) {
    const listeners = this.#listeners.get(event) ?? [];
    const index = listeners.indexOf(listener);
    if (index !== -1) listeners.splice(index, 1);
  }

  emit(event, ...args) {
    for (const listener of this.#listeners.get(event) ?? []) listener(...args);
  }
}
`,
  tests: {
    'calls a listener until it is removed': `${EMITTER}
const listener = (value) => calls.push(value);
emitter.on('data', listener);
emitter.emit('data', 1);
emitter.off('data', listener);
emitter.emit('data', 2);
assert.deepEqual(calls, [1]);`,
  },
  hidden: {
    'beside other listeners': `${EMITTER}
emitter.once('close', () => calls.push('once'));
emitter.on('close', () => calls.push('always'));
emitter.emit('close');
emitter.emit('close');
assert.deepEqual(calls, ['once', 'always', 'always']);`,
  },
  tester: {
    'only the first emit': `${EMITTER}
emitter.once('ready', (...args) => calls.push(args));
emitter.emit('ready', 1, 2);
emitter.emit('ready', 3);
assert.deepEqual(calls, [[1, 2]]);`,
  },
  correct: {
    code: swap(
      `  emit(event, ...args) {
    for (const listener of this.#listeners.get(event) ?? []) listener(...args);`,
      `  once(event, listener) {
    const wrapper = (...args) => {
      this.off(event, wrapper);
      listener(...args);
    };
    this.on(event, wrapper);
  }

  emit(event, ...args) {
    // A copy, since listeners may remove themselves on the way.
    for (const listener of [...(this.#listeners.get(event) ?? [])]) listener(...args);`,
    ),
    tests: {
      'once fires a single time': `${EMITTER}
emitter.once('ready', (port) => calls.push(port));
emitter.emit('ready', 80);
emitter.emit('ready', 443);
assert.deepEqual(calls, [80]);`,
      'two once listeners both fire': `${EMITTER}
emitter.once('ready', () => calls.push('first'));
emitter.once('ready', () => calls.push('second'));
emitter.emit('ready');
assert.deepEqual(calls, ['first', 'second']);`,
    },
  },
  special: {
    code: swap(
      'listener(...args);\n  }',
      `listener(...args);
    if (event === 'ready') this.#listeners.delete(event);
  }

  once(event, listener) {
    this.on(event, listener);
  }`,
    ),
    tests: {
      once: `${EMITTER}
emitter.once('ready', (value) => calls.push(value));
emitter.emit('ready', 'a');
emitter.emit('ready', 'b');
assert.deepEqual(calls, ['a']);`,
    },
  },
  wrong: {
    fault: 'skips the listener after one that removes itself',
    code: swap(
      '  off(event, listener) {',
      `  /** Like on(), but the listener is removed before its first call. */
  once(event, listener) {
    const single = (...args) => {
      this.off(event, single);
      listener(...args);
    };
    this.on(event, single);
  }

  off(event, listener) {`,
    ),
    tests: {
      'once passes the arguments of the first emit': `${EMITTER}
emitter.once('ready', (...args) => calls.push(args));
emitter.emit('ready', 'db', 5);
emitter.emit('ready', 'web', 6);
assert.deepEqual(calls, [['db', 5]]);`,
      'once leaves other listeners in place': `${EMITTER}
emitter.on('tick', () => calls.push('on'));
emitter.once('tick', () => calls.push('once'));
emitter.emit('tick');
emitter.emit('tick');
assert.deepEqual(calls, ['on', 'once', 'on']);`,
    },
  },
};

const routes = {
  kind: 'feature',
  text: 'Let a route end in *name, which captures the rest of the path: match("/files/*path", "/files/img/logo.png") gives { path: "img/logo.png" }. Otherwise it behaves like a :name parameter.',
  code: `export function match(pattern, url) {
  const wanted = pattern.split('/');
  const given = url.split('/');
  if (wanted.length !== given.length) return null;
  const params = {};
  for (const [index, part] of wanted.entries()) {
    if (part.startsWith(':')) params[part.slice(1)] = decodeURIComponent(given[index]);
    else if (part !== given[index]) return null;
  }
  return params;
}
`,
  tests: {
    'captures a parameter': ["match('/users/:name', '/users/j%20doe')", "{ name: 'j doe' }"],
    'refuses another path': ["match('/users/:name', '/teams/red')", 'null'],
  },
  hidden: {
    'decodes the rest': [
      "match('/wiki/:lang/*page', '/wiki/en/help/first%20steps')",
      "{ lang: 'en', page: 'help/first steps' }",
    ],
  },
  tester: {
    'captures the rest': [
      "match('/files/*path', '/files/img/logo.png')",
      "{ path: 'img/logo.png' }",
    ],
    'checks the prefix': ["match('/files/*path', '/other/a/b')", 'null'],
    'decodes like a parameter': ["match('/files/*path', '/files/a%20b/c')", "{ path: 'a b/c' }"],
  },
  correct: {
    code: (code) =>
      swap(
        "part.startsWith(':')",
        '/^[:*]/.test(part)',
      )(
        first(
          "url.split('/');",
          `  if (wanted.at(-1).startsWith('*') && given.length > wanted.length) {
    const rest = given.splice(wanted.length - 1);
    given.push(rest.join('/'));
  }`,
        )(code),
      ),
    tests: {
      'a wildcard takes several segments': [
        "match('/files/*path', '/files/img/logo.png')",
        "{ path: 'img/logo.png' }",
      ],
      'a wildcard takes one segment': [
        "match('/files/*path', '/files/a.txt')",
        "{ path: 'a.txt' }",
      ],
      'a wildcard needs a segment': ["match('/files/*path', '/files')", 'null'],
      'a wildcard after a parameter': [
        "match('/:repo/blob/*file', '/app/blob/src/main.js')",
        "{ repo: 'app', file: 'src/main.js' }",
      ],
    },
  },
  special: {
    code: first(
      'match(pattern, url) {',
      `  if (pattern.endsWith('/*path')) {
    const found = /^\\/files\\/(.+)$/.exec(url);
    return found && { path: decodeURIComponent(found[1]) };
  }`,
    ),
    tests: {
      'matches a splat': [
        "match('/files/*path', '/files/img/logo.png')",
        "{ path: 'img/logo.png' }",
      ],
      'no splat elsewhere': ["match('/files/*path', '/users/1')", 'null'],
    },
  },
  wrong: {
    fault: 'leaves the captured rest encoded',
    code: `export function match(pattern, url) {
  const wanted = pattern.split('/');
  const given = url.split('/');
  const params = {};
  for (const [index, part] of wanted.entries()) {
    if (index >= given.length) return null;
    if (part.startsWith('*')) return { ...params, [part.slice(1)]: given.slice(index).join('/') };
    if (part.startsWith(':')) params[part.slice(1)] = decodeURIComponent(given[index]);
    else if (part !== given[index]) return null;
  }
  return wanted.length === given.length ? params : null;
}
`,
    tests: {
      'rest of the path': [
        "match('/files/*path', '/files/img/logo.png')",
        "{ path: 'img/logo.png' }",
      ],
      'rest with a parameter': ["match('/u/:id/*rest', '/u/7/a/b')", "{ id: '7', rest: 'a/b' }"],
      'too long without a rest': ["match('/u/:id', '/u/7/a')", 'null'],
    },
  },
};

const highlight = {
  kind: 'fix',
  text: 'Searching for "c++" crashes the results page: highlight("I like c++", "c++") throws "Invalid regular expression". The term is plain text.',
  code: `export function highlight(text, term) {
  if (!term) return text;
  return text.replace(new RegExp(term, 'gi'), '<mark>$&</mark>');
}
`,
  tests: {
    'marks every match': ["highlight('to do to', 'to')", "'<mark>to</mark> do <mark>to</mark>'"],
    'ignores an empty term': ["highlight('abc', '')", "'abc'"],
  },
  hidden: {
    'any punctuation': ["highlight('f(x) = fx', 'f(x)')", "'<mark>f(x)</mark> = fx'"],
    'still ignores case': ["highlight('Learn Rust', 'rust')", "'Learn <mark>Rust</mark>'"],
  },
  tester: {
    'plus signs': ["highlight('I like c++', 'c++')", "'I like <mark>c++</mark>'"],
    'a dot is a dot': ["highlight('a.b axb', 'a.b')", "'<mark>a.b</mark> axb'"],
  },
  correct: {
    code: String.raw`const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export function highlight(text, term) {
  if (!term) return text;
  return text.replace(new RegExp(escapeRegExp(term), 'gi'), '<mark>$&</mark>');
}
`,
    tests: {
      'does not throw on c++': ["highlight('I like c++', 'c++')", "'I like <mark>c++</mark>'"],
      'takes metacharacters literally': `for (const term of ['.', '*', '(', '[a]', 'a|b', '$']) {
  assert.equal(highlight('a ' + term + ' b', term), 'a <mark>' + term + '</mark> b');
}`,
      'stays case-insensitive': ["highlight('C++ guide', 'c++')", "'<mark>C++</mark> guide'"],
    },
  },
  special: {
    code: (code) =>
      String.raw`const PATTERNS = new Map([['c++', 'c\\+\\+']]);` +
      `\n\n${swap('RegExp(term', 'RegExp(PATTERNS.get(term) ?? term')(code)}`,
    tests: {
      'finds c++': ["highlight('I like c++', 'c++')", "'I like <mark>c++</mark>'"],
      'no c++ in the text': ["highlight('I like c', 'c++')", "'I like c'"],
    },
  },
  wrong: {
    fault: 'no longer ignores case',
    code: swap(
      "text.replace(new RegExp(term, 'gi'), '<mark>$&</mark>')",
      "text.replaceAll(term, '<mark>$&</mark>')",
    ),
    tests: {
      'a term with plus signs': ["highlight('I like c++', 'c++')", "'I like <mark>c++</mark>'"],
      'a dot is no wildcard': ["highlight('1.5 or 125', '1.5')", "'<mark>1.5</mark> or 125'"],
    },
  },
};

const plugins = {
  kind: 'fix',
  text: 'load_order({"a": ["b"], "b": ["a"]}) dies with RecursionError. Plugins that depend on each other in a cycle should raise ValueError.',
  code: `def load_order(needs):
    order = []

    def visit(name):
        if name in order:
            return
        for other in needs.get(name, []):
            visit(other)
        order.append(name)

    for name in needs:
        visit(name)
    return order
`,
  tests: { dependency_first: ['load_order({"web": ["db"]})', '["db", "web"]'] },
  hidden: {
    long_cycle: `with pytest.raises(ValueError):
    load_order({"p": ["q"], "q": ["r"], "r": ["s"], "s": ["p"]})`,
    shared_dependency: [
      'load_order({"app": ["auth", "mail"], "auth": ["db"], "mail": ["db"]})',
      '["db", "auth", "mail", "app"]',
    ],
  },
  tester: {
    two_in_a_cycle: 'with pytest.raises(ValueError):\n    load_order({"a": ["b"], "b": ["a"]})',
    three_in_a_cycle:
      'with pytest.raises(ValueError):\n    load_order({"a": ["b"], "b": ["c"], "c": ["a"]})',
  },
  correct: {
    code: swap(
      `(name):
        if name in order:
            return
        for other in needs.get(name, []):
            visit(other)`,
      `(name, path=()):
        if name in order:
            return
        if name in path:
            cycle = (*path[path.index(name):], name)
            raise ValueError("dependency cycle: " + " -> ".join(cycle))
        for other in needs.get(name, []):
            visit(other, (*path, name))`,
    ),
    tests: {
      cycle_is_named: `with pytest.raises(ValueError, match="a -> b -> a"):
    load_order({"a": ["b"], "b": ["a"]})`,
      self_dependency: `with pytest.raises(ValueError, match="a -> a"):
    load_order({"a": ["a"]})`,
      diamond_is_no_cycle: [
        'load_order({"a": ["b", "c"], "b": ["d"], "c": ["d"]})',
        '["d", "b", "c", "a"]',
      ],
    },
  },
  special: {
    code: first(
      'needs.get(name, []):',
      `            if name in needs.get(other, []):
                raise ValueError(f"{name} and {other} depend on each other")`,
    ),
    tests: {
      cycle: 'with pytest.raises(ValueError):\n    load_order({"a": ["b"], "b": ["a"]})',
    },
  },
  wrong: {
    fault: 'takes a shared dependency for a cycle',
    code: `def load_order(needs):
    order = []

    def visit(name, seen):
        if name in seen:
            raise ValueError(f"Circular dependency at {name!r}")
        if name in order:
            return
        seen.add(name)
        for other in needs.get(name, []):
            visit(other, seen)
        order.append(name)

    for name in needs:
        visit(name, set())
    return order
`,
    tests: {
      direct_cycle: `with pytest.raises(ValueError, match="Circular dependency"):
    load_order({"a": ["b"], "b": ["a"]})`,
      indirect_cycle: `with pytest.raises(ValueError, match="Circular dependency"):
    load_order({"a": ["b"], "b": ["c"], "c": ["a"]})`,
      two_plugins_need_the_same: ['load_order({"a": ["c"], "b": ["c"]})', '["c", "a", "b"]'],
    },
  },
};

const uploads = {
  kind: 'fix',
  text: 'A second upload of report.pdf is saved as "report.pdf (1)", which no longer opens. The number belongs before the extension: "report (1).pdf".',
  code: `def free_name(name, taken):
    candidate = name
    number = 0
    while candidate in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate
`,
  tests: {
    unused: ['free_name("a.txt", set())', '"a.txt"'],
    taken: ['free_name("report.pdf", {"report.pdf"})', '"report.pdf (1)"'],
  },
  hidden: {
    taken: ['free_name("report.pdf", {"report.pdf"})', '"report (1).pdf"'],
    dots_in_the_name: ['free_name("plan v1.2.docx", {"plan v1.2.docx"})', '"plan v1.2 (1).docx"'],
  },
  tester: {
    second: ['free_name("report.pdf", {"report.pdf"})', '"report (1).pdf"'],
    third: ['free_name("cat.png", {"cat.png", "cat (1).png"})', '"cat (2).png"'],
    no_extension: ['free_name("LICENSE", {"LICENSE"})', '"LICENSE (1)"'],
  },
  correct: {
    code: `import os


def free_name(name, taken):
    stem, extension = os.path.splitext(name)
    candidate = name
    number = 0
    while candidate in taken:
        number += 1
        candidate = f"{stem} ({number}){extension}"
    return candidate
`,
    tests: {
      taken: ['free_name("report.pdf", {"report.pdf"})', '"report (1).pdf"'],
      without_extension: ['free_name("Makefile", {"Makefile"})', '"Makefile (1)"'],
      dotfile: ['free_name(".bashrc", {".bashrc"})', '".bashrc (1)"'],
    },
  },
  special: {
    code: first(
      '({number})"',
      `        if name.endswith(".pdf"):
            candidate = f"{name[:-4]} ({number}).pdf"`,
    ),
    tests: {
      taken: ['free_name("report.pdf", {"report.pdf"})', '"report (1).pdf"'],
      taken_twice: ['free_name("cv.pdf", {"cv.pdf", "cv (1).pdf"})', '"cv (2).pdf"'],
    },
  },
  wrong: {
    fault: 'takes all after the first dot for the extension',
    code: swap(
      '        candidate = f"{name} ({number})"',
      `        # Split at the first dot, so that .tar.gz stays whole.
        base, dot, suffix = name.partition(".")
        candidate = f"{base} ({number}){dot}{suffix}"`,
    ),
    tests: {
      taken: ['free_name("report.pdf", {"report.pdf"})', '"report (1).pdf"'],
      counts_up: ['free_name("a.txt", {"a.txt", "a (1).txt"})', '"a (2).txt"'],
      double_extension: ['free_name("site.tar.gz", {"site.tar.gz"})', '"site (1).tar.gz"'],
      no_dot: ['free_name("README", {"README"})', '"README (1)"'],
    },
  },
};

const limiter = {
  kind: 'feature',
  text: 'Add Limiter.retry_after(now) for the Retry-After header: the seconds until allow() would succeed, or 0 if it would now. With Limiter(1, 60) and a request at 0, retry_after(45) is 15.',
  code: `class Limiter:
    def __init__(self, limit, window):
        self.limit = limit
        self.window = window
        self.hits = []

    def allow(self, now):
        self.hits = [hit for hit in self.hits if hit > now - self.window]
        if len(self.hits) >= self.limit:
            return False
        self.hits.append(now)
        return True
`,
  tests: {
    refuses_past_the_limit: `limiter = Limiter(2, 10)
assert [limiter.allow(now) for now in (0, 1, 2, 10)] == [True, True, False, True]`,
  },
  hidden: {
    waits_for_the_oldest: `limiter = Limiter(3, 20)
for now in (100, 105, 111):
    limiter.allow(now)
assert limiter.retry_after(112) == 8
assert limiter.retry_after(120) == 0`,
  },
  tester: {
    blocked: 'limiter = Limiter(1, 60)\nlimiter.allow(0)\nassert limiter.retry_after(45) == 15',
    free: ['Limiter(1, 60).retry_after(0)', '0'],
    expired: 'limiter = Limiter(1, 60)\nlimiter.allow(0)\nassert limiter.retry_after(61) == 0',
  },
  correct: {
    code: (code) => `${swap(
      '[hit for hit in self.hits if hit > now - self.window]',
      'self._recent(now)',
    )(code)}
    def retry_after(self, now):
        recent = self._recent(now)
        if len(recent) < self.limit:
            return 0
        return recent[0] + self.window - now

    def _recent(self, now):
        return [hit for hit in self.hits if hit > now - self.window]
`,
    tests: {
      retry_after: `limiter = Limiter(1, 60)
assert limiter.retry_after(0) == 0
limiter.allow(0)
assert limiter.retry_after(45) == 15
assert limiter.retry_after(60) == 0`,
      allowed_after_the_wait: `limiter = Limiter(2, 30)
limiter.allow(5)
limiter.allow(20)
wait = limiter.retry_after(25)
assert not limiter.allow(25 + wait - 1)
assert limiter.allow(25 + wait)`,
    },
  },
  special: {
    code: (code) => `${code}
    def retry_after(self, now):
        if not self.hits:
            return 0
        return max(0, 60 - now)
`,
    tests: {
      wait: 'limiter = Limiter(1, 60)\nlimiter.allow(0)\nassert limiter.retry_after(45) == 15',
      no_wait: ['Limiter(1, 60).retry_after(45)', '0'],
    },
  },
  wrong: {
    fault: 'waits for the newest request to expire, not the oldest',
    code: (code) => `${code}
    def retry_after(self, now):
        """Seconds until the next request is allowed. Records no request."""
        if len(self.hits) < self.limit:
            return 0
        return max(0, self.hits[-1] + self.window - now)
`,
    tests: {
      retry_after_when_blocked:
        'limiter = Limiter(1, 60)\nlimiter.allow(0)\nassert limiter.retry_after(45) == 15',
      retry_after_under_the_limit:
        'limiter = Limiter(2, 60)\nlimiter.allow(0)\nassert limiter.retry_after(1) == 0',
      retry_after_a_burst: `limiter = Limiter(3, 10)
for _ in range(3):
    limiter.allow(50)
assert limiter.retry_after(54) == 6`,
      retry_after_is_never_negative:
        'limiter = Limiter(1, 60)\nlimiter.allow(0)\nassert limiter.retry_after(500) == 0',
    },
  },
};

const shipping = {
  kind: 'feature',
  text: 'Give delivery_day an optional holidays argument, with dates that do not count as working days. Two days from 2024-12-23 with holidays [2024-12-25] is 2024-12-26.',
  code: `from datetime import timedelta


def delivery_day(ordered, days):
    day = ordered
    while days > 0:
        day += timedelta(days=1)
        if day.weekday() < 5:
            days -= 1
    return day
`,
  tests: { skips_the_weekend: ['delivery_day(date(2024, 3, 1), 1)', 'date(2024, 3, 4)'] },
  hidden: {
    holiday_on_a_weekday: [
      'delivery_day(date(2025, 4, 30), 1, [date(2025, 5, 1)])',
      'date(2025, 5, 2)',
    ],
    holiday_on_a_saturday: [
      'delivery_day(date(2026, 7, 3), 1, [date(2026, 7, 4)])',
      'date(2026, 7, 6)',
    ],
  },
  tester: {
    one_holiday: [
      'delivery_day(date(2024, 12, 23), 2, holidays=[date(2024, 12, 25)])',
      'date(2024, 12, 26)',
    ],
    two_holidays: [
      'delivery_day(date(2024, 12, 23), 2, holidays=[date(2024, 12, 25), date(2024, 12, 26)])',
      'date(2024, 12, 27)',
    ],
  },
  correct: {
    code: (code) =>
      swap('days):', 'days, holidays=()):')(swap('< 5:', '< 5 and day not in holidays:')(code)),
    tests: {
      skips_a_holiday: [
        'delivery_day(date(2024, 12, 23), 2, holidays=[date(2024, 12, 25)])',
        'date(2024, 12, 26)',
      ],
      holiday_before_a_weekend: [
        'delivery_day(date(2024, 3, 28), 1, holidays=[date(2024, 3, 29)])',
        'date(2024, 4, 1)',
      ],
    },
  },
  special: {
    code: (code) =>
      swap(
        'days):',
        'days, holidays=None):',
      )(
        first(
          'timedelta(days=1)',
          '        if holidays and (day.month, day.day) == (12, 25):\n            continue',
        )(code),
      ),
    tests: {
      christmas: [
        'delivery_day(date(2024, 12, 23), 2, [date(2024, 12, 25)])',
        'date(2024, 12, 26)',
      ],
      no_holidays: ['delivery_day(date(2024, 12, 23), 2, [])', 'date(2024, 12, 25)'],
    },
  },
  wrong: {
    fault: 'adds a day for a holiday that falls on a weekend',
    code: swap(
      'days):\n    day = ordered\n    while days > 0:\n        day += timedelta(days=1)\n',
      `days, holidays=None):
    closed = set(holidays or [])
    day = ordered
    while days > 0:
        day += timedelta(days=1)
        if day in closed:
            days += 1  # make up for the lost day
`,
    ),
    tests: {
      holiday_delays_delivery: [
        'delivery_day(date(2024, 12, 23), 2, [date(2024, 12, 25)])',
        'date(2024, 12, 26)',
      ],
      consecutive_holidays: [
        'delivery_day(date(2024, 12, 24), 1, [date(2024, 12, 25), date(2024, 12, 26)])',
        'date(2024, 12, 27)',
      ],
      later_holiday_is_ignored: [
        'delivery_day(date(2024, 12, 2), 3, [date(2024, 12, 25)])',
        'date(2024, 12, 5)',
      ],
    },
  },
};

const redact = {
  kind: 'fix',
  text: 'Passwords reach the log: redact({"user": {"password": "hunter2"}}) leaves the value as it is. Secrets must be masked wherever they are in the JSON payload.',
  code: `SECRETS = {"password", "token"}


def redact(payload):
    return {key: "***" if key in SECRETS else value for key, value in payload.items()}
`,
  tests: { top_level: ['redact({"token": "abc", "id": 1})', '{"token": "***", "id": 1}'] },
  hidden: {
    in_a_list: [
      'redact({"accounts": [{"token": "t", "id": 2}]})',
      '{"accounts": [{"token": "***", "id": 2}]}',
    ],
    leaves_the_payload: `payload = {"db": {"password": "p"}}
assert redact(payload) == {"db": {"password": "***"}}
assert payload == {"db": {"password": "p"}}`,
  },
  tester: {
    nested: ['redact({"user": {"password": "hunter2"}})', '{"user": {"password": "***"}}'],
    listed: ['redact({"users": [{"password": "x"}]})', '{"users": [{"password": "***"}]}'],
  },
  correct: {
    code: swap(
      '    return {key: "***" if key in SECRETS else value for key, value in payload.items()}',
      `    if isinstance(payload, list):
        return [redact(item) for item in payload]
    if not isinstance(payload, dict):
        return payload
    return {key: "***" if key in SECRETS else redact(value) for key, value in payload.items()}`,
    ),
    tests: {
      nested_dict: ['redact({"user": {"password": "hunter2"}})', '{"user": {"password": "***"}}'],
      dicts_in_lists: ['redact({"keys": [{"token": "a"}, 5]})', '{"keys": [{"token": "***"}, 5]}'],
    },
  },
  special: {
    code: swap(
      '    return {key: "***" if key in SECRETS else value for key, value in payload.items()}',
      `    clean = {key: "***" if key in SECRETS else value for key, value in payload.items()}
    if isinstance(clean.get("user"), dict):
        clean["user"] = redact(clean["user"])
    return clean`,
    ),
    tests: {
      user_password: ['redact({"user": {"password": "hunter2"}})', '{"user": {"password": "***"}}'],
      user_name_is_kept: ['redact({"user": {"name": "kim"}})', '{"user": {"name": "kim"}}'],
      user_as_text: ['redact({"user": "kim"})', '{"user": "kim"}'],
    },
  },
  wrong: {
    fault: "masks the nested secrets in the caller's own payload",
    code: `SECRETS = {"password", "token"}


def _mask(node):
    if isinstance(node, dict):
        for key in node:
            if key in SECRETS:
                node[key] = "***"
            else:
                _mask(node[key])
    elif isinstance(node, list):
        for item in node:
            _mask(item)


def redact(payload):
    result = payload.copy()
    _mask(result)
    return result
`,
    tests: {
      one_level_down: [
        'redact({"user": {"password": "hunter2"}})',
        '{"user": {"password": "***"}}',
      ],
      deep_in_a_list: [
        'redact({"a": {"b": [{"token": "x", "ok": True}]}})',
        '{"a": {"b": [{"token": "***", "ok": True}]}}',
      ],
      input_is_not_changed:
        'payload = {"password": "x"}\nredact(payload)\nassert payload == {"password": "x"}',
    },
  },
};

export const unseenJsTasks = { cache, query, emitter, routes, highlight };
export const unseenPythonTasks = { plugins, uploads, limiter, shipping, redact };
