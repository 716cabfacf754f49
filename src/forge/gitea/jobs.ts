// CI on Gitea. Every job is a commit status, and those of Gitea Actions have a log too.
import type { RepoName } from '../../domain/forge/forge.js';
import type { Job } from '../../domain/pulls/facts.js';
import { unlessDenied } from '../errors.js';
import { endOfLog } from '../job-log.js';
import { at, type Client } from './client.js';

interface StatusJson {
  /** It counts from 1 for each commit. */
  id: number;
  context: string;
  status: string;
  description: string;
  target_url: string;
}

type ActionJson = { id: number; html_url: string };

const STATES: Record<string, Job['state']> = {
  pending: 'pending',
  success: 'passed',
  skipped: 'passed',
};
/** The end of the address of a job's page. A status has it without the host. */
const ACTION_PAGE = /\/actions\/runs\/\d+\/jobs\/\d+$/;

export async function listJobs({ list }: Client, repo: RepoName, commit: string): Promise<Job[]> {
  const statuses = await list<StatusJson, { statuses: StatusJson[] | null }>(
    at(repo, 'commits', commit, 'status'),
    {},
    (answer) => answer.statuses,
  );
  // A job that reports while the pages are read is on two of them.
  const latest = new Map(statuses.sort((a, b) => a.id - b.id).map((each) => [each.context, each]));
  return [...latest.values()].map(({ id, context, status, description, target_url }) => ({
    id: `${commit}-${id}`,
    name: context,
    state: STATES[status] ?? 'failed',
    description,
    url: target_url || null,
    rerunnable: false,
  }));
}

async function findLog({ list, read }: Client, repo: RepoName, commit: string, page: string) {
  const runs = await list<ActionJson, { workflow_runs: ActionJson[] }>(
    at(repo, 'actions', 'runs'),
    { head_sha: commit },
    (answer) => answer.workflow_runs,
  );
  const run = runs.find(({ html_url }) => html_url.endsWith(page.replace(/\/jobs\/\d+$/, '')));
  if (!run) return undefined;
  const jobs = await list<ActionJson, { jobs: ActionJson[] }>(
    at(repo, 'actions', 'runs', run.id, 'jobs'),
    {},
    (answer) => answer.jobs,
  );
  const job = jobs.find(({ html_url }) => html_url.endsWith(page));
  return job && read(at(repo, 'actions', 'jobs', job.id, 'logs'), {}, ({ body }) => endOfLog(body));
}

/** Gitea lists the runs of its Actions only to the repository's owners. */
export async function readLog(client: Client, repo: RepoName, { id, url }: Job) {
  const [page] = ACTION_PAGE.exec(url ?? '') ?? [];
  return page && unlessDenied(findLog(client, repo, id.replace(/-\d+$/, ''), page));
}
