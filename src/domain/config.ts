// The schema of quintet.yaml.
import bytes from 'bytes';
import ms, { type StringValue } from 'ms';
import * as z from 'zod';
import { FORGE_TYPES } from './forge/forge.js';
import { AUTHORITY_NAMES } from './forge/authority.js';
import { MOST_AT_ONCE, MOST_ATTEMPTS } from './limits.js';
import { EQUIPMENT_LIMITS } from './equipment/limits.js';
import { ROLES } from './run/turns/role.js';
import { SANDBOX_MODES } from './sandbox/sandbox.js';
import { AGE_HINT, parseAge } from './upkeep/age.js';
import { MERGE_METHODS } from './pulls/facts.js';

const LONGEST_TIMER_MS = ms('24d');
const DURATION_HINT = 'expected a duration with its unit, such as 90s, 10m or 2h (at most 24d)';

export const duration = z
  .string(DURATION_HINT)
  .regex(/^\d+(\.\d+)? ?[a-z]+$/i, DURATION_HINT)
  .transform((text) => ms(text as StringValue))
  .pipe(z.number(DURATION_HINT).positive(DURATION_HINT).max(LONGEST_TIMER_MS, DURATION_HINT));

const SIZE_HINT = 'expected a size with its unit, such as 500MB or 2GB';
const size = z
  .string(SIZE_HINT)
  .regex(/^\d+(\.\d+)? ?[kmgtp]?b$/i, SIZE_HINT)
  .transform((text) => bytes.parse(text) ?? 0);

const age = z
  .string(`expected ${AGE_HINT}`)
  .transform(parseAge)
  .pipe(z.number(`expected ${AGE_HINT}`).positive(`expected ${AGE_HINT}`));

const text = z.string().trim().min(1, 'must not be empty');

const BRANCH_HINT =
  'expected a name in quotes with {id} as its one placeholder, such as "feat/{id}"';

const agent = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal(['claude', 'codex', 'worker']) }),
  z.strictObject({
    type: z.literal(['command', 'acp']),
    command: z.tuple([text], z.string(), 'expected a list, such as [node, agent.mjs]'),
    sandbox: z.boolean().optional(),
  }),
]);

const HOST_HINT = 'expected a host, such as api.example.com, *.example.com or localhost:8080';
const host = z
  .string(HOST_HINT)
  .regex(/^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-fA-F:]+\])(:\d{1,5})?$/, HOST_HINT);

const PORT_HINT = 'expected a port from 1 to 65535, such as 5432';
const port = z.int(PORT_HINT).min(1, PORT_HINT).max(65_535, PORT_HINT);

const PATH_HINT = 'expected a path that starts with / or ~/, such as ~/.cache/tool';
const outsidePath = z.string(PATH_HINT).regex(/^(\/|~\/|~$)/, PATH_HINT);

const FORGE_URL_HINT = 'expected an address with no login, such as https://git.example.com';
const FORGE_HINT =
  "`type: gitea` and `url` go together. GitHub Enterprise's address goes in GITHUB_API_URL";

const commands = z.union([z.array(text).max(20), text]).transform((given) => [given].flat());

const SERVER_HINT = 'expected a name of letters, digits, - and _, other than quintet';
const variables = z.record(z.string(), z.coerce.string()).optional();

const mcpServer = z
  .strictObject({
    type: z.enum(['stdio', 'http', 'sse']).optional(),
    command: z.string('expected a program; put its arguments in `args`').optional(),
    args: z.array(z.coerce.string()).optional(),
    env: variables,
    url: text.optional(),
    headers: variables,
  })
  .refine(({ command, url }) => !command !== !url, 'needs either a `command` or a `url`');

const role = z.strictObject({
  agent: text.optional(),
  model: text.optional(),
  escalateTo: text.optional(),
  skills: z
    .union(
      [z.literal('all'), z.array(text).max(EQUIPMENT_LIMITS.skills)],
      'expected a list of names, or all',
    )
    .optional(),
  mcp: z.array(text).max(EQUIPMENT_LIMITS.servers).optional(),
  web: z.boolean().optional(),
});

const check = z.strictObject({
  name: text,
  run: text,
  timeout: duration.optional(),
  junit: text.optional(),
});

export const configSchema = z.strictObject({
  agent: text.optional(),
  agents: z.record(z.string(), agent).default({}),
  roles: z.partialRecord(z.enum(ROLES), role).default({}),
  mcpServers: z.record(z.string().regex(/^(?!quintet$)[\w-]+$/, SERVER_HINT), mcpServer).optional(),
  trust: z
    .array(
      z
        .string()
        .regex(
          /^(\/|~\/|[\w@.+-]+:)/,
          "expected a repository's full path or its URL, such as ~/code/app",
        ),
    )
    .max(200)
    .default([]),
  setup: z
    .union([z.literal(false).transform(() => []), z.array(text), text])
    .transform((given) => [given].flat())
    .optional(),
  reuseSetup: z.boolean().default(true),
  services: commands.optional(),
  teardown: commands.optional(),
  sandbox: z
    .strictObject({
      mode: z.enum(SANDBOX_MODES).default('auto'),
      hosts: z.array(host).max(100).default([]),
      ports: z.array(port).max(20).default([]),
      write: z.array(outsidePath).max(50).default([]),
      read: z.array(outsidePath).max(50).default([]),
    })
    .prefault({}),
  copy: z.array(text).default([]),
  checks: z
    .array(check)
    .max(30)
    .refine(
      (checks) => new Set(checks.map(({ name }) => name)).size === checks.length,
      'each check needs a name of its own',
    )
    .optional(),
  branch: z
    .string(BRANCH_HINT)
    .max(120)
    .regex(/^[^{}]*(\{id\}[^{}]*)+$/, BRANCH_HINT)
    .optional(),
  checkpoints: text.optional(),
  close: z.enum(['ask', 'auto']).default('ask'),
  review: z.strictObject({ items: z.array(text).max(20).default([]) }).prefault({}),
  proof: z
    .strictObject({
      require: z.boolean().default(false),
      tester: z.boolean().default(false),
      time: duration.prefault('2m'),
      allowSecrets: z.array(text).max(50).default([]),
    })
    .prefault({}),
  attempts: z
    .strictObject({
      count: z.int().min(1).max(MOST_ATTEMPTS).default(1),
      agents: z.array(text).max(MOST_ATTEMPTS).default([]),
      wait: duration.optional(),
    })
    .prefault({}),
  forge: z
    .strictObject({
      type: z.enum(FORGE_TYPES).optional(),
      url: z
        .url(FORGE_URL_HINT)
        .regex(/^https?:\/\/[^@?#]+$/i, FORGE_URL_HINT)
        .optional(),
      poll: duration.prefault('1m'),
    })
    .refine(({ type, url }) => (type === 'gitea') === (url !== undefined), FORGE_HINT)
    .prefault({}),
  github: z
    .strictObject({
      allow: z.array(z.enum(AUTHORITY_NAMES)).default([]),
      repo: text.regex(/^[\w-]+\/[\w.-]+$/, 'expected OWNER/NAME').optional(),
      remote: text.optional(),
      sync: z.boolean().default(true),
    })
    .prefault({}),
  watch: z
    .strictObject({
      bots: z.array(text).max(50).default([]),
      jobs: z.array(text).max(100).optional(),
      followUps: z.int().min(1).max(100).default(10),
      budgetUsd: z.number().positive().optional(),
      mergeMethod: z.enum(MERGE_METHODS).optional(),
    })
    .prefault({}),
  notify: z
    .strictObject({
      desktop: z.boolean().optional(),
      webhook: z.boolean('expected true or false; put the URL in QUINTET_WEBHOOK_URL').optional(),
      command: text.optional(),
      remind: duration.optional(),
    })
    .prefault({}),
  retention: z
    .strictObject({
      enabled: z.boolean().default(true),
      age: age.prefault('30d'),
      size: size.prefault('20GB'),
      records: age.prefault('1y'),
    })
    .prefault({}),
  limits: z
    .strictObject({
      rounds: z.int().min(1).max(50).default(6),
      parallel: z.int().min(1).max(MOST_AT_ONCE).default(4),
      budgetUsd: z.number().positive().optional(),
      budgetTokens: z.int().positive().optional(),
      freeDisk: size.prefault('500MB'),
      idle: duration.prefault('10m'),
      hooks: duration.prefault('10m'),
      backoff: duration.prefault('2s'),
      checkpoint: duration.prefault('30s'),
      historyEvents: z.int().positive().optional(),
    })
    .prefault({}),
});

export type Config = z.infer<typeof configSchema>;
