// The globs of `owns`. Matching libraries cannot say whether two globs share a path, and one
// algorithm for both questions cannot disagree with itself.
// `*`, `?`, `**` and `{a,b}` are special. All else is literal, so `app/[id]/**` means what it says.

const MOST_ALTERNATIVES = 64;

/**
 * Whether some sequence matches both patterns. `anyIn` finds each pattern's wildcards, which match
 * any run of items, even none.
 */
function meet<T>(
  a: T[],
  b: T[],
  anyIn: [(item: T) => boolean, (item: T) => boolean],
  fit: (x: T, y: T) => boolean,
) {
  // row[j]: whether a[i..] and b[j..] meet, for the i of the loop; `below` is the row of i + 1.
  let below: boolean[] = [];
  for (let i = a.length; i >= 0; i--) {
    const row: boolean[] = [];
    for (let j = b.length; j >= 0; j--) {
      const [x, y] = [a[i], b[j]];
      const open = (x !== undefined && anyIn[0](x)) || (y !== undefined && anyIn[1](y));
      if (open) row[j] = Boolean(below[j] || row[j + 1]);
      else if (x === undefined || y === undefined) row[j] = x === y;
      else row[j] = Boolean(below[j + 1]) && fit(x, y);
    }
    below = row;
  }
  return Boolean(below[0]);
}

/** `other` is a second glob, or a path in which nothing is special. */
function shareAPath(glob: string, other: string, otherIs: 'glob' | 'path'): boolean {
  const special = (mark: string) => (item: string) => item === mark;
  const inOther = (mark: string) => (otherIs === 'glob' ? special(mark) : () => false);
  const sameName = (x: string, y: string) =>
    x === y ||
    meet(
      x.split(''),
      y.split(''),
      [special('*'), inOther('*')],
      (c, d) => c === d || c === '?' || inOther('?')(d),
    );
  return meet(glob.split('/'), other.split('/'), [special('**'), inOther('**')], sameName);
}

function alternatives(glob: string): string[] {
  let globs = [glob];
  for (let grew = true; grew && globs.length <= MOST_ALTERNATIVES;) {
    const next = globs.flatMap((each) => {
      const [, before, options, after] = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/.exec(each) ?? [];
      return options?.split(',').map((option) => `${before}${option}${after}`) ?? each;
    });
    grew = next.length > globs.length;
    globs = next;
  }
  return globs;
}

/** A plain name owns what is below it too, in case it is a folder. */
function forms(glob: string): { glob: string; guessed: boolean }[] {
  return alternatives(glob.replace(/^\.?\//, '').replace(/\/$/, '/**')).flatMap((each) => [
    { glob: each, guessed: false },
    ...(/[*?]/.test(each) ? [] : [{ glob: `${each}/**`, guessed: true }]),
  ]);
}

export function globProblem(glob: string): string | null {
  if (glob.startsWith('!')) return 'a glob cannot be negated: list what is owned';
  if (glob.includes('\\')) return 'separate folders with /';
  if (/^\.\/?$/.test(glob)) return 'write ** for everything';
  if (glob.split('/').includes('..')) return 'it must stay inside the repository';
  return alternatives(glob).length > MOST_ALTERNATIVES
    ? `it has over ${MOST_ALTERNATIVES} alternatives`
    : null;
}

export function covers(glob: string, path: string): boolean {
  return forms(glob).some((form) => shareAPath(form.glob, path, 'path'));
}

/** The part before the first special character. Globs that differ there cannot overlap. */
const stem = (glob: string) => glob.replace(/^\.?\//, '').replace(/\/?[*?{].*|\/$/, '');

export function overlap(a: string, b: string): boolean {
  if (!stem(a).startsWith(stem(b)) && !stem(b).startsWith(stem(a))) return false;
  // README.md does not clash with **/*.ts merely because it might be a folder.
  const isUnlikely = (x: { guessed: boolean }, y: { glob: string }) =>
    x.guessed && y.glob.includes('**/');
  return forms(a).some((x) =>
    forms(b).some(
      (y) => !isUnlikely(x, y) && !isUnlikely(y, x) && shareAPath(x.glob, y.glob, 'glob'),
    ),
  );
}
