// Skills: folders with a SKILL.md, whose description says when to read the rest.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import { EQUIPMENT_LIMITS as LIMITS } from '../domain/equipment/limits.js';
import type { Grants } from '../domain/equipment/grants.js';
import { oneLine, someOf } from '../domain/text.js';
import { leftOut, NOT_UTF8, writtenText } from '../domain/written-text.js';
import { agentFolders } from '../sandbox/needs/folders.js';
import { listDir, sizeOf } from '../store/files.js';
import type { BaseFiles } from './base-files.js';
import { scopesIn } from './instructions.js';
import { frontMatter } from './markdown.js';

export interface Skill {
  name: string;
  description: string;
  /** Its SKILL.md. */
  file: string;
  /** The folder of the project that it is for, unless it is for all. */
  scope?: string;
}

const SKILL_FILE = 'SKILL.md';
const PROJECT_FOLDERS = ['.claude/skills', '.agents/skills', '.codex/skills'];

/**
 * Returns the skill, or a string that says why it cannot be used. `manual`: only a person may ask
 * for it.
 */
function readSkill(file: string): (Skill & { manual: boolean }) | string {
  if (!existsSync(file)) return 'git cannot check it out';
  if (sizeOf(file) > LIMITS.fileBytes) return `it is over ${LIMITS.fileBytes} bytes`;
  const text = writtenText(readFileSync(file));
  if (text === undefined) return NOT_UTF8;
  const { fields, body } = frontMatter(text);
  const field = (name: string) => (typeof fields[name] === 'string' ? fields[name].trim() : '');
  const said = [field('description') || body.trim().split('\n\n', 1)[0], field('when_to_use')];
  return {
    name: oneLine(field('name') || path.basename(path.dirname(file))),
    description: oneLine(said.join(' ').replaceAll(/\s+/g, ' '), LIMITS.descriptionChars),
    file,
    manual: /^(true|yes)$/i.test(field('disable-model-invocation')),
  };
}

/** Copies each, with its scripts and references, out of the commit. */
export async function loadProjectSkills(base: BaseFiles, startDir: string) {
  const skills: Skill[] = [];
  const warnings: string[] = [];
  const room = { files: LIMITS.skillFiles as number, bytes: LIMITS.skillBytes as number };
  for (const { dir, paths } of scopesIn(base, startDir)) {
    for (const folder of PROJECT_FOLDERS.map((each) => path.posix.join(dir, each))) {
      const files = await base.filesUnder(folder, room.files);
      const bytes = files.reduce((sum, { size }) => sum + size, 0);
      if (files.length > room.files || bytes > room.bytes) {
        const most = `${LIMITS.skillFiles} files and ${LIMITS.skillBytes} bytes`;
        warnings.push(leftOut(folder, `the project's skills may have ${most}`));
        continue;
      }
      room.files -= files.length;
      room.bytes -= bytes;
      await base.copy(files);
      for (const { name } of files.filter((each) => each.name.endsWith(`/${SKILL_FILE}`))) {
        const skill = readSkill(base.at(name));
        const scope = paths && dir;
        if (typeof skill === 'string') warnings.push(leftOut(oneLine(name), skill));
        else if (skill.manual) continue;
        else if (
          !skills.some((it) => it.name === skill.name && (!it.scope || it.scope === scope))
        ) {
          skills.push({ ...skill, scope });
        }
      }
    }
  }
  if (skills.length > LIMITS.skills) {
    warnings.push(leftOut(`Each skill after the first ${LIMITS.skills}`, 'there are too many'));
  }
  return { skills: skills.slice(0, LIMITS.skills), warnings };
}

/** Throws an InputError for a name that is none of the user's skills. */
export function ownSkills(wanted: Grants['skills'], env: Environment): Skill[] {
  if (wanted.length === 0) return [];
  const { claude, codex, shared } = agentFolders(env);
  const folders = [claude, shared, codex].map((dir) => path.join(dir, 'skills'));
  const found = folders
    .flatMap((dir) => listDir(dir).map((name) => path.join(dir, name, SKILL_FILE)))
    .filter((file) => existsSync(file))
    .map((file) => ({ folder: path.basename(path.dirname(file)), file, skill: readSkill(file) }));
  const usable = found.flatMap(({ skill }) => (typeof skill === 'string' ? [] : skill));

  if (wanted === 'all') {
    const all = usable.filter(
      ({ name, manual }, index) => !manual && usable.findIndex((it) => it.name === name) === index,
    );
    if (all.length <= LIMITS.skills) return all;
    throw new InputError(
      `You have over ${LIMITS.skills} skills.`,
      'List those that the role needs.',
    );
  }
  return wanted.map((name) => {
    const inFolder = found.find(({ folder }) => folder === name);
    const skill = inFolder?.skill ?? usable.find((each) => each.name === name);
    if (typeof skill === 'object') return skill;
    if (skill) {
      throw new InputError(
        `Cannot read ${inFolder?.file}: ${skill}.`,
        'Mend it, or leave that skill out.',
      );
    }
    const names = [...new Set(usable.map((each) => each.name))];
    const others = names.length > 0 ? `Use one of: ${someOf(names, 20)}; or add` : 'Add';
    throw new InputError(
      `You have no skill "${name}".`,
      `${others} ${name}/${SKILL_FILE} in one of ${folders.join(', ')}. The project's own skills need no entry.`,
    );
  });
}
