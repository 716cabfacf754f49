// Evidence on attempts, written briefly.
import type {
  AttemptFacts,
  Author,
  CrossResult,
  Evidence,
  Suite,
} from '../../src/domain/attempts/evidence.js';
import type { DoubtKind } from '../../src/domain/verdicts/proof.js';

export interface Brief {
  lines?: number;
  tree?: string;
  files?: number;
  failed?: string[];
  unverified?: string[];
  doubts?: DoubtKind[];
  reproduced?: number;
}

type Kinds = NonNullable<CrossResult['againstBase']>;

/** For each author, what its tests do on the attempts that do not pass them: how many fail, of which kinds, or why none counts. */
export type Runs = Partial<Record<Author, Record<number, number | Kinds | 'not run' | 'names'>>>;

function factsOf(attempt: number, brief: Brief): AttemptFacts {
  const {
    lines = 10,
    files = 2,
    failed = [],
    unverified = [],
    doubts = [],
    reproduced = 1,
  } = brief;
  const grade = doubts.length > 0 ? 'doubtful' : 'proved';
  return {
    attempt,
    tree: brief.tree ?? `tree ${attempt}`,
    checks: { passed: [], failed, unverified },
    proof: { grade, reproduced, doubts, mutants: { tried: 0, survived: 0 } },
    diff: { files, added: lines, removed: 0, sourceLines: lines },
  };
}

export function evidenceOf(briefs: Brief[], runs: Runs = {}): Evidence {
  const attempts = briefs.map((brief, at) => factsOf(at + 1, brief));
  const suites = Object.entries(runs).map(([key, own = {}]): Suite => {
    const author = key === 'tester' ? key : Number(key);
    const results = attempts
      .filter(({ attempt }) => attempt !== author)
      .map(({ attempt }) => {
        const outcome = own[attempt] ?? 0;
        const againstBase = typeof outcome === 'object' ? outcome : undefined;
        const counts = typeof outcome === 'number' ? [outcome] : Object.values(againstBase ?? {});
        const failed = counts.reduce((sum, count) => sum + count, 0);
        const uncounted = typeof outcome === 'string' ? { [outcome]: 1 } : {};
        const failures = failed > 0 ? [{ test: 'rounds up', message: '2 is not 3' }] : [];
        return { attempt, passed: 2, failed, uncounted, againstBase, failures };
      });
    return { author, tests: 3, results };
  });
  return { attempts, suites, untried: [] };
}
