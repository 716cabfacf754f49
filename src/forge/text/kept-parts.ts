// The parts of a description that a watcher keeps up to date. Each lies between two hidden lines that
// hold the hash of its text, so a part that a person has edited is known, and stays as they left it.
import { createHash } from 'node:crypto';
import type { Digest } from '../../domain/forge/digest.js';
import { paragraphs } from '../../domain/text.js';
import { doubtsPart, reviewPart, verificationPart } from './reports.js';

type Name = 'doubts' | 'proof';

/** A browser saves a description with CRLF, and a forge may trim it. */
const plain = (text: string) => text.replaceAll(/[ \t]*\r?\n/g, '\n').trim();
const hashOf = (text: string) =>
  createHash('sha256').update(plain(text)).digest('hex').slice(0, 16);

export function keptPart(name: Name, text: string): string {
  const tag = `quintet-${name}:${hashOf(text)}`;
  return text && `<!-- ${tag} -->\n\n${text}\n\n<!-- /${tag} -->`;
}

/** It names its commit, so it stays true when the head moves on. */
export const proofText = (digest: Digest) =>
  paragraphs(`As of ${digest.commit}.`, verificationPart(digest), reviewPart(digest));

/** A later check cannot find a tester's doubts again, and must not say that there are none. */
export function withLastingDoubts(digest: Digest, texts: string[]): Digest {
  const { proof } = digest;
  if (!proof || texts.length === 0 || proof.doubts.some(({ kind }) => kind === 'tester')) {
    return digest;
  }
  const lasting = texts.map((text) => ({ kind: 'tester' as const, text, path: null }));
  return {
    ...digest,
    proof: { ...proof, grade: 'doubtful', doubts: [...lasting, ...proof.doubts] },
  };
}

function withPart(body: string, name: Name, text: string, add: (part: string) => string): string {
  const pattern = new RegExp(
    String.raw`<!-- (quintet-${name}:([\da-f]{16})) -->([^]*?)<!-- /\1 -->`,
    'g',
  );
  const found = [...body.matchAll(pattern)];
  const part = keptPart(name, text);
  const intact = found.find(([, , hash, inner = '']) => hashOf(inner) === hash);
  if (intact?.[2] === hashOf(text)) return body;
  if (!intact) return part && !found.some(([, , hash]) => hash === hashOf(text)) ? add(part) : body;
  return body.slice(0, intact.index) + part + body.slice(intact.index + intact[0].length);
}

/** Changes nothing outside the kept parts. One that is gone, or was edited, gets a new one. */
export function withProof(body: string, digest: Digest): string {
  const proved = withPart(body, 'proof', proofText(digest), (part) =>
    paragraphs(body, '## Verification by Quintet', part),
  );
  return withPart(proved, 'doubts', doubtsPart(digest), (part) => paragraphs(part, proved));
}
