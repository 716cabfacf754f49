import { type Command, Option } from 'commander';
import type { MemoryEntry } from '../../client/index.js';
import { lines, paragraphs } from '../../domain/text.js';
import { command, reporting } from '../define.js';
import { colour, warn } from '../terminal.js';
import { list } from '../views/parts.js';

function entryView({ id, scope, text, quote, runId, repo }: MemoryEntry): string {
  const where = scope === 'project' ? `project ${repo?.replace(/\/\.git$/, '')}` : scope;
  return lines(
    `${colour.bold(id)} ${text}`,
    colour.dim(quote ? `${where}; you said "${quote}" in ${runId}` : where),
  );
}

function memoryView(entries: MemoryEntry[]): string {
  const those = (state: MemoryEntry['state']) =>
    entries.filter((entry) => entry.state === state).map(entryView);
  return (
    paragraphs(
      list('Proposed (quintet memory save ID, or skip ID)', those('proposed')),
      list('Saved', those('saved')),
    ) || 'Nothing is saved or proposed.'
  );
}

export function addMemoryCommands(program: Command): void {
  const memory = program
    .command('memory')
    .description('list and edit the preferences that runs follow');

  command(memory, 'list', 'proposals and saved entries', { isDefault: true }).action(
    reporting(async ({ machine }) => {
      const saved = await machine.memory('read');
      saved.warnings().forEach(warn);
      return saved.list();
    }, memoryView),
  );

  const scope = new Option('--scope <scope>', 'for all your projects, or for one').choices([
    'user',
    'project',
  ]);
  command(memory, 'add <text>', 'save a preference of your own; in a repository, for that project')
    .addOption(scope)
    .action(
      reporting(
        async ({ machine }, text: string, options: Partial<Pick<MemoryEntry, 'scope'>>) =>
          (await machine.memory('change')).add(text, { ...options, repo: await machine.project() }),
        ({ id, scope: saved, file }) =>
          `Saved as ${id}, for ${saved === 'user' ? 'all your projects' : 'this project'}, in ${file}`,
      ),
    );

  command(memory, 'save <id>', 'save a proposal')
    .addOption(scope)
    .action(
      reporting(
        async ({ machine }, id: string, options: Partial<Pick<MemoryEntry, 'scope'>>) =>
          (await machine.memory('change')).save(id, { ...options, repo: await machine.project() }),
        ({ file }) => `Saved in ${file}`,
      ),
    );

  command(memory, 'edit <id> <text>', 'reword a proposal or a saved entry').action(
    reporting(
      async ({ machine }, id: string, text: string) =>
        (await machine.memory('change')).edit(id, text),
      entryView,
    ),
  );

  for (const [name, description, done] of [
    ['skip', 'decline a proposal for good', 'Skipped'],
    ['forget', 'remove a saved entry', 'Forgot'],
  ] as const) {
    command(memory, `${name} <id>`, description).action(
      reporting(
        async ({ machine }, id: string) => (await machine.memory('change'))[name](id),
        ({ text }) => `${done}: ${text}`,
      ),
    );
  }
}
