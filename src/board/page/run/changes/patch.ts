// One file's patch, as numbered lines.
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from 'diff';

export interface Line {
  kind: 'added' | 'removed' | 'kept' | 'note';
  text: string;
  before?: number;
  after?: number;
}

export interface FileChange {
  path: string;
  /** What happened to the file besides its lines. */
  remarks: string[];
  hunks: Line[][];
}

// oxlint-disable-next-line no-control-regex -- these would hide or reorder the code under review
const UNSEEN = /[\u0000-\u0008\u000B-\u001F\u007F-\u009F\u2028-\u202E\u2066-\u2069]/g;

const visible = (text: string) =>
  text.replaceAll(
    UNSEEN,
    (mark) => `⟨U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );

function linesOf({ oldStart, newStart, lines }: StructuredPatchHunk): Line[] {
  let [before, after] = [oldStart, newStart];
  return lines.map((line) => {
    const text = visible(line.slice(1).replace(/\r$/, ''));
    if (line.startsWith('+')) return { kind: 'added', text, after: after++ };
    if (line.startsWith('-')) return { kind: 'removed', text, before: before++ };
    if (line.startsWith('\\')) return { kind: 'note', text: text.trim() };
    return { kind: 'kept', text, before: before++, after: after++ };
  });
}

const pathIn = (name = '') => visible(name.replace(/^[ab]\//, ''));

function remarksOn(file: StructuredPatch): string[] {
  const { isCreate, isDelete, isRename, isBinary, oldMode, newMode, oldFileName } = file;
  return [
    isCreate && 'new',
    isDelete && 'deleted',
    isRename && `was ${pathIn(oldFileName)}`,
    isBinary && 'binary',
    oldMode && newMode && `mode ${oldMode} to ${newMode}`,
  ].filter((remark) => typeof remark === 'string');
}

export function readPatch(patch: string): FileChange[] {
  return parsePatch(patch).map((file) => ({
    path: pathIn(file.isDelete ? file.oldFileName : file.newFileName),
    remarks: remarksOn(file),
    hunks: file.hunks.map(linesOf),
  }));
}
