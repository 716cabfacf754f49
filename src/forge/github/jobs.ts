// CI on GitHub, which has two kinds of result: commit statuses, and the check runs of apps.
import type { components } from '@octokit/openapi-types';
import type { RepoName } from '../../domain/forge/forge.js';
import type { Job } from '../../domain/pulls/facts.js';
import { lines } from '../../domain/text.js';
import { unlessMissing } from '../errors.js';
import { endOfLog } from '../job-log.js';
import type { Client } from './client.js';

type Schemas = components['schemas'];

const REPO = '/repos/{owner}/{repo}';
const GOOD = new Set(['success', 'neutral', 'skipped']);

function statusJob(status: Schemas['simple-commit-status']): Job {
  const { id, context, state, description, target_url } = status;
  return {
    id: `status-${id}`,
    name: context,
    state: state === 'pending' ? 'pending' : state === 'success' ? 'passed' : 'failed',
    description: description ?? '',
    url: target_url,
    rerunnable: false,
  };
}

function checkJob(check: Schemas['check-run']): Job {
  const { id, name, conclusion, output, html_url, app } = check;
  // A job of GitHub Actions has the id of its check run.
  const isAction = app?.slug === 'github-actions';
  // One that asks for a person's action has not judged the change yet.
  const isOver = conclusion !== null && conclusion !== 'action_required';
  return {
    id: `${isAction ? 'action' : 'check'}-${id}`,
    name,
    state: isOver ? (GOOD.has(conclusion) ? 'passed' : 'failed') : 'pending',
    description: lines(output.title ?? '', output.summary ?? '', output.text ?? ''),
    url: html_url,
    rerunnable: isAction,
  };
}

/** Octokit's paging takes the first field of an object for its list, which these do not have first. */
async function allPages<Each>(read: (page: number) => Promise<{ total: number; list: Each[] }>) {
  const all: Each[] = [];
  for (let page = 1; ; page++) {
    const { total, list } = await read(page);
    all.push(...list);
    if (list.length === 0 || all.length >= total) return all;
  }
}

export async function listJobs(api: Client, { owner, repo }: RepoName, ref: string) {
  const query = { owner, repo, ref, per_page: 100 };
  const statuses = await allPages(async (page) => {
    const { data } = await api.request(`GET ${REPO}/commits/{ref}/status`, { ...query, page });
    return { total: data.total_count, list: data.statuses };
  });
  const checks = await allPages(async (page) => {
    const { data } = await api.request(`GET ${REPO}/commits/{ref}/check-runs`, { ...query, page });
    return { total: data.total_count, list: data.check_runs as Schemas['check-run'][] };
  });
  return [...statuses.map(statusJob), ...checks.map(checkJob)];
}

const actionAt = ({ owner, repo }: RepoName, { id }: Job) => ({
  owner,
  repo,
  job_id: Number(id.replace('action-', '')),
});

export async function readLog(api: Client, repo: RepoName, job: Job) {
  if (!job.id.startsWith('action-')) return undefined;
  const request = { parseSuccessResponseBody: false };
  const route = `GET ${REPO}/actions/jobs/{job_id}/logs`;
  const answer = await unlessMissing(api.request(route, { ...actionAt(repo, job), request }));
  return answer && endOfLog(answer.data as ReadableStream<Uint8Array>);
}

export async function rerunJob(api: Client, repo: RepoName, job: Job): Promise<void> {
  await api.request(`POST ${REPO}/actions/jobs/{job_id}/rerun`, actionAt(repo, job));
}
