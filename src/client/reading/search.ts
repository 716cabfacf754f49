// Finds runs by their words. The task is in no status, so each run's is read once, and kept.
import PQueue from 'p-queue';
import { runEnvironment } from '../../domain/environment.js';
import { type Found, foundIn } from '../../domain/review/search.js';
import type { RunStatus } from '../../domain/run/status.js';
import { Repository } from '../../git/repository.js';
import type { Backend } from '../backend.js';
import { specOf } from '../history/history.js';

const READ_AT_ONCE = 8;

export class RunSearch {
  private readonly tasks = new Map<string, Promise<string>>();
  private readonly reading = new PQueue({ concurrency: READ_AT_ONCE });

  constructor(private readonly backend: Backend) {}

  async find(words: string, runs: RunStatus[]): Promise<Found[]> {
    const tasks = await Promise.all(runs.map((run) => this.taskOf(run)));
    return runs.flatMap((run, index) => foundIn(run, tasks[index] ?? '', words) ?? []);
  }

  private taskOf({ id, startedAt }: RunStatus): Promise<string> {
    const key = `${id} ${startedAt}`;
    // The server may have forgotten the run since it was listed.
    const forget = () => (this.tasks.delete(key), '');
    const task =
      this.tasks.get(key) ??
      this.reading.add(() => this.read(id), { throwOnTimeout: true }).catch(forget);
    this.tasks.set(key, task);
    return task;
  }

  private async read(id: string): Promise<string> {
    const { home, env } = this.backend.options;
    const { task, repo } = await specOf(await this.backend.connect('server'), id);
    if (!task.blob) return task.text;
    const { blob, text } = task;
    const whole = async () => new Repository(home.locate(repo), runEnvironment(env)).readText(blob);
    return whole().catch(() => text);
  }
}
