// Looks for secrets in a change before anything else can print one.
import type { Checkpoint, RunSpec } from '../../domain/run/spec.js';
import { covers } from '../../domain/team/globs.js';
import type { Repository } from '../../git/repository.js';
import { type FileChange, readChange } from '../../proof/diff/change.js';
import { newSecrets, type Secret, secretsIn } from '../../proof/diff/secrets.js';
import type { FoundSecrets } from '../../store/found-secrets.js';

export interface SecretDeps {
  spec: RunSpec;
  repo: Repository;
  secrets: FoundSecrets;
}

/** From here on, they are hidden in the run's log, results and hand-offs. */
export async function findSecrets(
  deps: SecretDeps,
  changes: FileChange[],
  candidate: string,
): Promise<Secret[]> {
  const { spec, repo } = deps;
  const allowed = spec.proof?.allowSecrets ?? [];
  const scanned = changes.filter(({ path }) => !allowed.some((glob) => covers(glob, path)));
  const found = await newSecrets(repo, { base: spec.base.tree, candidate }, scanned);
  deps.secrets.add(found.flatMap(({ values }) => values));
  return found;
}

/** The turn, the checks and the proof all ask about one tree, so its scan is kept. */
export async function secretsOfCandidate(
  deps: SecretDeps,
  tree: string,
  read = () => readChange(deps.repo, deps.spec.base.tree, tree),
): Promise<Secret[]> {
  const { spec, secrets } = deps;
  const key = JSON.stringify([spec.base.tree, tree, spec.proof?.allowSecrets]);
  const found = secrets.lastScan<Secret>(key) ?? (await findSecrets(deps, await read(), tree));
  secrets.keepScan(key, found);
  return found;
}

/** `words` are an agent's, such as its commit message. */
export async function hideSecretsIn(deps: SecretDeps, { tree }: Checkpoint, words = '') {
  if (!deps.spec.proof) return;
  await secretsOfCandidate(deps, tree);
  await hideSecretsOf(deps, words);
}

export async function hideSecretsOf(deps: Pick<SecretDeps, 'secrets'>, words: string) {
  const said = await secretsIn({ path: 'hand-off.md', added: [{ number: 1, text: words }] });
  deps.secrets.add(said.flatMap(({ values }) => values));
}
