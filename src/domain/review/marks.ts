// What the judges have said about single lines.
import { mutationOf } from '../render/proof-words.js';
import { proofOfRound } from '../render/round-proofs.js';
import type { RoundRecord } from '../run/records.js';
import { type Note, notesOf } from './findings.js';
import { treeOfRound } from './parts.js';

export interface Place {
  path: string;
  /** Absent for the file as a whole. */
  line?: number;
  /** The line that was meant has been rewritten or removed, and this is the nearest. */
  changed?: true;
}

export type Mark = Place & {
  /** The same wherever its line has gone. */
  key: string;
  /** The files in which the place was named. */
  tree?: string;
} & ({ kind: 'finding'; note: Note } | { kind: 'mutant' | 'doubt'; text: string });

type Named = { path: string; line?: number | null };

/** A finding's key is its id. */
export const markKey = (kind: 'mutant' | 'doubt', { path, line }: Named) =>
  `${kind}:${path}:${line ?? ''}`;

const placeOf = ({ path, line }: Named): Place => ({
  path: path.replace(/^\.\//, ''),
  line: line ?? undefined,
});

/** Every finding of these rounds, and the doubts and surviving mutants of their last proof. */
export function marksIn(rounds: RoundRecord[]): Mark[] {
  const trees = new Map(rounds.map((each) => [each.round, treeOfRound(each)]));
  const findings = notesOf(rounds).map((note): Mark => ({
    ...placeOf(note),
    key: note.id,
    tree: trees.get(note.round),
    kind: 'finding',
    note,
  }));
  const proved = rounds.findLast(({ proof }) => proof);
  const proof = proved && proofOfRound(proved, rounds);
  if (!proof) return findings;
  const tree = trees.get(proved.round);
  return [
    ...findings,
    ...proof.doubts.flatMap(({ path, line, text }): Mark[] =>
      path
        ? [
            {
              ...placeOf({ path, line }),
              key: markKey('doubt', { path, line }),
              tree,
              kind: 'doubt',
              text,
            },
          ]
        : [],
    ),
    ...proof.mutants.survived.map((each): Mark => ({
      ...placeOf(each),
      key: markKey('mutant', each),
      tree,
      kind: 'mutant',
      text: mutationOf(each),
    })),
  ];
}
