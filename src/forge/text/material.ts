// What people wrote on the forge, as a task. Each of their lines is quoted under its author's name, so
// that none can pass for the words of the person who started the run, or for someone else's.
import { referenceTo } from '../../domain/forge/forge.js';
import { oneLine, printable } from '../../domain/text.js';
import type { Issue, Post, Pull, Thread } from '../forge.js';

export const quoted = (text: string) =>
  (printable(text).trim() || '(No text.)').replaceAll(/^/gm, '> ');

const by = ({ author, association }: Post) =>
  `${author}${association ? ` (${association === 'none' ? 'not of the project' : association})` : ''}`;

const said = (post: Post) => `${by(post)} wrote:\n${quoted(post.body)}`;

export const titleOf = ({ title }: { title: string }) => oneLine(printable(title)) || 'Untitled';

export function issueMaterial(issue: Issue, comments: Post[]): string {
  const labels = issue.labels.map((label) => oneLine(label)).join(', ');
  return [
    `Issue ${referenceTo(issue.ref)}, opened by ${by(issue)}${labels && `, labelled ${labels}`}:\n${quoted(`${titleOf(issue)}\n\n${issue.body}`)}`,
    ...comments.map(said),
  ].join('\n\n');
}

export function pullMaterial(pull: Pull, threads: Thread[]): string {
  return [
    `Pull request ${referenceTo(pull.ref)}, opened by ${by(pull)}:\n${quoted(`${titleOf(pull)}\n\n${pull.body}`)}`,
    ...threads.flatMap(({ path, line, outdated, posts, more }, index) => [
      `Unresolved thread ${index + 1}, on ${oneLine(path, 500)}${line ? `:${line}` : ''}${outdated ? ' (that code has changed since)' : ''}`,
      ...posts.map(said),
      ...(more > 0 ? [`(${more} later replies are left out.)`] : []),
    ]),
  ].join('\n\n');
}
