// Who may write to a repository. Gitea answers that only to its administrators.
import type { RepoName } from '../../domain/forge/forge.js';
import { ForgeError, unlessDenied } from '../errors.js';
import { at, type Client } from './client.js';
import type { UserJson } from './payloads.js';

interface TeamJson {
  id: number;
  units_map: Record<string, string> | null;
}

const WRITERS = ['write', 'admin', 'owner'];
const mayWrite = ({ units_map }: TeamJson) => WRITERS.includes(units_map?.['repo.code'] ?? '');

/** Anyone may list the assignees: those who can write, and also the teams that can only read. */
async function accessFromTeams(
  { get, list }: Client,
  repo: RepoName,
  login: string,
): Promise<boolean> {
  const isThem = (user: UserJson) => user.login.toLowerCase() === login.toLowerCase();
  if (!(await get<UserJson[]>(at(repo, 'assignees'))).some(isThem)) return false;

  const teams = await get<TeamJson[]>(at(repo, 'teams')).catch((error: unknown) => {
    // Its answer for a repository that a person owns.
    if (error instanceof ForgeError && error.reason === 'invalid') return [];
    throw error;
  });
  if (teams.every(mayWrite)) return true;
  for (const { id } of teams.filter(mayWrite)) {
    if ((await unlessDenied(list<UserJson>(`teams/${id}/members`)))?.some(isThem)) return true;
  }
  const message = `Gitea does not tell this token whether ${login} may write to ${repo.owner}/${repo.repo}. Make its user an administrator of the repository.`;
  throw new ForgeError({ message, lasting: true }, 'forbidden');
}

export async function hasWriteAccess(client: Client, repo: RepoName, login: string) {
  // Such as the name on a migrated review, which is no account here.
  if (!/^\w[\w.-]*$/.test(login)) return false;
  const asking = client.get<{ permission: string }>(at(repo, 'collaborators', login, 'permission'));
  const answer = await unlessDenied(asking);
  return answer ? WRITERS.includes(answer.permission) : accessFromTeams(client, repo, login);
}
