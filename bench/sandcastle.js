// One run's work under Sandcastle: a worktree, four agent turns, a check and a commit.
import { createSandbox } from '@ai-hero/sandcastle';
import { noSandbox } from '@ai-hero/sandcastle/sandboxes/no-sandbox';

// With `install`, it runs the command `what` first. With `copy`, it copies that folder in.
const [program, branch, setup, what] = process.argv.slice(2);
const agent = {
  name: 'instant',
  env: {},
  captureSessions: false,
  buildPrintCommand: ({ prompt }) => ({ command: `'${program}'`, stdin: prompt }),
  parseStreamLine: (line) => [{ type: 'result', result: line }],
};

const sandbox = await createSandbox({
  branch,
  sandbox: noSandbox(),
  ...(setup === 'install' && { hooks: { sandbox: { onSandboxReady: [{ command: what }] } } }),
  ...(setup === 'copy' && { copyToWorktree: [what] }),
});
try {
  for (const role of ['explorer', 'planner', 'implementer', 'reviewer']) {
    await sandbox.run({ agent, prompt: JSON.stringify({ role }) });
  }
  const { exitCode } = await sandbox.exec(
    "true && git add --all && git commit -qm 'feat: add a file'",
  );
  process.exitCode = exitCode;
} finally {
  await sandbox.close();
}
