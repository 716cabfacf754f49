// Starting a process copies the parent's page tables, and blocks it meanwhile: 18 ms for a worker,
// against 5 ms for a small process. A run calls git dozens of times, so a small one does it.
import { type ChildProcess, fork } from 'node:child_process';
import { inPackage } from '../../domain/package.js';
import { SMALL_NODE_FLAGS } from '../../processes/programs.js';
import type { GitCall, GitResult } from './execute.js';

const PROGRAM = inPackage('dist/worker-bundle/git-runner.js');

export class GitRunner {
  private readonly waiting = new Map<number, (result: GitResult) => void>();
  private calls = 0;
  private child = this.start();

  execute(call: GitCall, signal?: AbortSignal): Promise<GitResult> {
    if (!this.child.connected) this.child = this.start();
    const id = ++this.calls;
    const end = () => this.child.send({ id }, () => {});
    signal?.addEventListener('abort', end);
    return new Promise<GitResult>((resolve) => {
      this.waiting.set(id, resolve);
      this.child.send({ id, call }, () => {});
    }).finally(() => {
      this.waiting.delete(id);
      signal?.removeEventListener('abort', end);
    });
  }

  stop(): void {
    if (this.child.connected) this.child.disconnect();
  }

  private start(): ChildProcess {
    return fork(PROGRAM, { env: {}, execArgv: SMALL_NODE_FLAGS })
      .on('message', ({ id, result }: { id: number; result: GitResult }) =>
        this.waiting.get(id)?.(result),
      )
      .on('disconnect', () => {
        const lost = { exitCode: -1, stderr: 'the process that runs git died' };
        for (const resolve of this.waiting.values()) resolve(lost);
      });
  }
}
