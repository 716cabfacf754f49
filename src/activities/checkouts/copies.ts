// Brings the user's ignored files into a checkout.
import fs from 'node:fs';
import path from 'node:path';
import { isFile, isInside, leadsInside } from '../../checks/files.js';

interface Copying {
  /** Real folders, each with its counterpart in the checkout: what is being copied, then the root. */
  folders: [from: string, to: string][];
  /** Whether a link may lead to this path of the checkout. */
  mayLeadTo: (target: string) => boolean;
}

/** A link within the project leads to the checkout's file. Any other is replaced by its content. */
function copyLink(from: string, to: string, { folders, mayLeadTo }: Copying): void {
  if (!fs.existsSync(from)) return fs.symlinkSync(fs.readlinkSync(from), to);
  const real = fs.realpathSync(from);
  for (const [source, destination] of folders.filter(([each]) => isInside(each, real))) {
    const target = path.join(destination, path.relative(source, real));
    if (target === to || !mayLeadTo(target)) continue;
    return fs.symlinkSync(path.relative(path.dirname(to), target) || '.', to);
  }
  copy(real, to, { folders: [[real, to], ...folders], mayLeadTo: () => true });
}

function copy(from: string, to: string, copying: Copying): void {
  const stat = fs.lstatSync(from);
  const there = fs.lstatSync(to, { throwIfNoEntry: false });
  // Never written through, since a link may lead anywhere.
  if (there && !(there.isDirectory() && stat.isDirectory())) fs.rmSync(to, { recursive: true });
  if (stat.isSymbolicLink()) copyLink(from, to, copying);
  else if (stat.isFile()) fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  // A virtualenv's scripts name the original, so the checkout gets one of its own instead.
  else if (stat.isDirectory() && !isFile(from, 'pyvenv.cfg')) {
    fs.mkdirSync(to, { recursive: true });
    for (const name of fs.readdirSync(from)) copy(`${from}/${name}`, `${to}/${name}`, copying);
  }
}

export function copyIgnoredFiles(root: string, checkout: string, names: string[]): void {
  const arrives = (target: string) =>
    fs.existsSync(target) || names.some((name) => isInside(path.join(checkout, name), target));
  for (const name of names.filter((each) => fs.existsSync(path.join(root, each)))) {
    const to = path.join(checkout, name);
    // A candidate may have made a folder on the way a link.
    if (!leadsInside(checkout, path.dirname(to))) continue;
    fs.mkdirSync(path.dirname(to), { recursive: true });
    const from = path.join(root, name);
    // In a folder, a link may dangle: the user's file in its place could be an old build of the project.
    const mayLeadTo = fs.lstatSync(from).isSymbolicLink() ? arrives : () => true;
    copy(from, to, { folders: [[root, checkout]], mayLeadTo });
  }
}
