// Stores in git what a run's spec only refers to, just before the run starts.
import { LIMITS } from '../../domain/limits.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { keepAttachments } from '../../git/attachments.js';
import { CheckpointRemote } from '../../git/remote/checkpoint-remote.js';
import { Repository, runRef } from '../../git/repository.js';
import type { StartContext } from './source.js';

/** Keeps the base, a change to review, attachments and a long task under the run's refs. */
export async function withTaskStored(spec: RunSpec, { env, home }: StartContext): Promise<RunSpec> {
  const { text } = spec.task;
  const repo = new Repository(home.locate(spec.repo), env);
  await repo.keepBase(spec);
  const given =
    spec.uncommitted ?? spec.verify?.candidate ?? (spec.panel?.from ? spec.base : undefined);
  if (given) {
    // A snapshot of uncommitted changes is on no branch, so only this ref keeps it.
    await repo.git(['update-ref', runRef(spec.id, 'work'), given.commit]);
  }
  if (spec.uncommitted) await repo.setRef(runRef(spec.id, 'uncommitted'), spec.uncommitted.commit);
  const checkpoints = spec.repo.remote?.checkpoints;
  const share = async (ref?: string) => {
    if (ref && checkpoints) {
      await new CheckpointRemote(repo, checkpoints, spec.id).push(`${ref}:${ref}`);
    }
  };
  await share(await keepAttachments(repo, spec));
  if (text.length <= LIMITS.inlineTaskChars) return spec;

  const ref = runRef(spec.id, 'task');
  const blob = await repo.storeText(ref, text);
  await share(ref);
  return { ...spec, task: { text: text.slice(0, LIMITS.inlineTaskChars), blob } };
}
