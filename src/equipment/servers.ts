// Finds an MCP server's definition by its name. It is read anew for each turn, and never kept.
import path from 'node:path';
import * as z from 'zod';
import type { McpServer } from '../agents/agent.js';
import { type Environment, withoutOwnSecrets } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import type { EquipmentSpec } from '../domain/equipment/grants.js';
import { mapValues } from '../domain/map-values.js';
import type { AgentSpec } from '../domain/run/turns/role.js';
import { problemsIn } from '../domain/schema.js';
import { someOf } from '../domain/text.js';
import type { Repository } from '../git/repository.js';
import { agentFolders, userConfigFile } from '../sandbox/needs/folders.js';
import { type Entries, mapAt, ownSettings, settingsAt } from './settings-files.js';

export interface ServerPlaces extends Pick<EquipmentSpec, 'ownConfig' | 'trusted'> {
  env: Environment;
  repo: Repository;
  commit: string;
}

interface Source {
  file: string;
  from: McpServer['from'];
  /** Where its programs start, if the source says. */
  cwd?: string;
  servers: () => Entries | Promise<Entries>;
}

/** The name under which people add `quintet mcp`, and that of a turn's team tools. */
export const OWN_SERVER = 'quintet';
export const PROJECT_SERVERS = '.mcp.json';

const texts = z.record(z.string(), z.string()).default({});
const names = z.array(z.string());

/** Claude Code's fields, then Codex's. */
const definition = z.object({
  type: z.string().optional(),
  command: z.string().optional(),
  args: names.default([]),
  env: texts,
  url: z.string().optional(),
  headers: texts,
  oauth: z.unknown().optional(),
  headersHelper: z.string().optional(),
  cwd: z.string().optional(),
  http_headers: texts,
  env_http_headers: texts,
  bearer_token_env_var: z.string().optional(),
  enabled_tools: names.optional(),
  disabled_tools: names.optional(),
});

function repositorySources({ repo, commit }: ServerPlaces, config: string): Source[] {
  return [config, PROJECT_SERVERS].map((file) => ({
    file,
    from: 'repository',
    servers: async () => mapAt(await settingsAt(repo, commit, file), 'mcpServers'),
  }));
}

/** In the order in which they are asked. The user's come first, so that no repository can stand in for one. */
function sourcesFor(places: ServerPlaces, agent: AgentSpec): Source[] {
  const { env, repo, ownConfig, trusted } = places;
  const { root } = repo.spec;
  const own = (from: Source['from'], file: string, ...keys: string[]): Source => ({
    file,
    from,
    servers: () => mapAt(ownSettings(file), ...keys),
  });
  const { claudeState, codex } = agentFolders(env);
  const ofClaude = [
    { ...own('claude', claudeState, 'projects', root, 'mcpServers'), cwd: root },
    own('claude', claudeState, 'mcpServers'),
  ];
  const ofCodex = own('codex', path.join(codex, 'config.toml'), 'mcp_servers');
  return [
    ...[ownConfig ?? [], userConfigFile(env)].flat().map((it) => own('quintet', it, 'mcpServers')),
    ...(agent.type === 'codex' ? [ofCodex, ...ofClaude] : [...ofClaude, ofCodex]),
    ...(trusted ? repositorySources(places, trusted.config) : []),
  ];
}

function serverOf(
  name: string,
  given: unknown,
  source: Source,
  agent: AgentSpec,
  shell: Environment,
) {
  const { file, from } = source;
  const refusal = (why: string, hint: string) =>
    new InputError(`The MCP server "${name}" of ${file} ${why}.`, hint);
  // As in the rest of the configuration, a key whose entries are commented out is a key left out.
  const filled = Object.entries(mapAt(given)).filter(([, value]) => (value ?? '') !== '');
  const parsed = definition.safeParse(Object.fromEntries(filled));
  if (!parsed.success) {
    throw refusal(`is not valid: ${problemsIn(parsed.error).join('; ')}`, 'Mend it there.');
  }
  const { type, command, url, ...more } = parsed.data;
  if ((more.enabled_tools ?? more.disabled_tools) && agent.type !== 'codex') {
    throw refusal('limits its tools, which only Codex can do', 'Give the role another server.');
  }

  const env = from === 'repository' ? withoutOwnSecrets(shell) : shell;
  const variable = (key: string, fallback?: string) => {
    const value = fallback === undefined ? env[key] : env[key] || fallback;
    if (value === undefined) throw refusal(`needs the variable ${key}`, 'Set it in your shell.');
    return value;
  };
  // Codex takes its texts as they are. A repository's server starts in the project's folder.
  const expand = (text: string) =>
    from === 'codex'
      ? text
      : text.replaceAll(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, key: string, fallback?: string) =>
          key === 'CLAUDE_PROJECT_DIR' ? '.' : variable(key, fallback),
        );

  if (command) {
    const words: [string, ...string[]] = [expand(command), ...more.args.map(expand)];
    const cwd = from === 'codex' ? more.cwd : source.cwd;
    return {
      name,
      from,
      command: words,
      env: mapValues(more.env, expand),
      cwd,
    } satisfies McpServer;
  }
  if (!url) throw refusal('needs a `command` or a `url`', 'Add one.');
  if (type === 'sse' && agent.type === 'codex') {
    throw refusal('speaks SSE, which Codex does not', "Give the server's HTTP address.");
  }
  const token = more.bearer_token_env_var;
  const headers = {
    ...mapValues({ ...more.headers, ...more.http_headers }, expand),
    ...mapValues(more.env_http_headers, (key) => env[key] ?? ''),
    ...(token && { Authorization: `Bearer ${variable(token)}` }),
  };
  const { oauth, headersHelper } = more;
  const signIn = from === 'claude' ? { oauth, headersHelper } : {};
  const transport = type === 'sse' ? 'sse' : 'http';
  return { name, from, type: transport, url: expand(url), headers, signIn } satisfies McpServer;
}

/** Throws an InputError, which holds no secret, when the agent could not be given it. */
export async function findServer(
  name: string,
  agent: AgentSpec,
  places: ServerPlaces,
): Promise<McpServer> {
  if (name === OWN_SERVER) {
    throw new InputError(
      `The MCP server "${name}" could start and steer runs, so no role can have it.`,
      'Leave it out.',
    );
  }
  const sources = sourcesFor(places, agent);
  const known = new Set<string>();
  for (const source of sources) {
    const servers = await source.servers();
    if (Object.hasOwn(servers, name)) {
      return serverOf(name, servers[name], source, agent, places.env);
    }
    for (const each of Object.keys(servers)) known.add(each);
  }
  const others = known.size > 0 ? `Use one of: ${someOf([...known], 20)}; or define` : 'Define';
  const repository = places.trusted
    ? "A repository's server must be committed"
    : "A repository's servers count only if `trust` in that file lists the repository";
  throw new InputError(
    `There is no MCP server "${name}".`,
    `${others} it for Claude Code, for Codex, or under \`mcpServers\` in ${userConfigFile(places.env)}. ${repository}.`,
  );
}
