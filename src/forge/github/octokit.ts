// Apart, so that a worker that never calls GitHub never loads it.
import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';

export { Octokit };
export const Client = Octokit.plugin(paginateRest, throttling, retry);
