import { expect, test } from '@jest/globals';
import type { Command } from 'commander';
import { createProgram } from '../../src/cli/main.js';

const program = createProgram();
const commands = program.createHelp().visibleCommands(program);

function helpOf(command: Command): string {
  let text = '';
  command.configureOutput({ writeOut: (part) => (text += part), getOutHelpWidth: () => 80 });
  command.outputHelp();
  return text;
}

test('every command is in a group of src/cli/help.ts', () => {
  expect(commands.filter((each) => !each.helpGroup()).map((each) => each.name())).toEqual([]);
  expect(helpOf(program)).toMatch(/\nGet started:\n {2}demo .*\nMake a change:\n {2}run /s);
});

test.each(['run', 'team', 'review'])('every option of %s is in a group of that file', (name) => {
  const command = commands.find((each) => each.name() === name)!;
  const loose = command.options.filter(({ helpGroupHeading }) => !helpGroupHeading);
  expect(loose.map(({ long }) => long)).toEqual([]);
  expect(helpOf(command)).toMatch(/\nThe task:\n {2}--file .*\nFor scripts:\n/s);
});

test('every example in the help is a valid command line', () => {
  const examples = [program, ...commands].flatMap((command) =>
    [...helpOf(command).matchAll(/^ {2}quintet (.*?) +# /gm)].map(([, line]) => line!),
  );
  expect(examples.length).toBeGreaterThan(10);
  for (const example of examples) {
    const [name, ...words] = example.match(/"[^"]*"|\S+/g)!;
    const command = createProgram().commands.find((each) => each.name() === name)!;
    const { operands, unknown } = command.parseOptions(words);
    expect([example, unknown]).toEqual([example, []]);
    expect(operands.length).toBeLessThanOrEqual(command.registeredArguments.length);
  }
});
