import { type Command, Option } from 'commander';
import type { MemoryEntry } from '../../client/index.js';
import { paragraphs } from '../../domain/text.js';
import { command, type Json, withClient } from '../define.js';
import { colour, harmless, report, say } from '../terminal.js';
import { lines, list } from '../views/parts.js';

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
  const memory = program.command('memory').description('preferences that later runs are told');

  memory
    .command('list', { isDefault: true })
    .description('proposals and saved entries')
    .option('--json', 'print JSON, and nothing else, on stdout')
    .action(
      withClient(async ({ machine }, options: Json) => {
        const saved = await machine.memory('read');
        for (const warning of harmless(saved.warnings())) say(colour.yellow(warning));
        await report(options, saved.list(), memoryView);
      }),
    );

  command(memory, 'save <id>', 'save a proposal')
    .addOption(
      new Option('--scope <scope>', 'for all your projects, or for one').choices([
        'user',
        'project',
      ]),
    )
    .action(
      withClient(
        async ({ machine }, id: string, options: Json & { scope?: MemoryEntry['scope'] }) => {
          const saved = (await machine.memory('change')).save(id, {
            ...options,
            repo: await machine.project(),
          });
          await report(options, saved, ({ file }) => `Saved in ${file}`);
        },
      ),
    );

  command(memory, 'edit <id> <text>', 'reword a proposal or a saved entry').action(
    withClient(async ({ machine }, id: string, text: string, options: Json) =>
      report(options, (await machine.memory('change')).edit(id, text), entryView),
    ),
  );

  for (const [name, description, done] of [
    ['skip', 'decline a proposal for good', 'Skipped'],
    ['forget', 'remove a saved entry', 'Forgot'],
  ] as const) {
    command(memory, `${name} <id>`, description).action(
      withClient(async ({ machine }, id: string, options: Json) =>
        report(
          options,
          (await machine.memory('change'))[name](id),
          ({ text }) => `${done}: ${text}`,
        ),
      ),
    );
  }
}
