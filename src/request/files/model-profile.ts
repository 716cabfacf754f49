// A file that maps roles to models.
import * as z from 'zod';
import { messageOf } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import { ROLES } from '../../domain/run/turns/role.js';
import { problemsIn } from '../../domain/schema.js';
import { invalidFile, pastedData, readTextFile } from './text-file.js';

export interface ModelProfile {
  defaultModel: string | null;
  /** By role. Null is the agent's own default. */
  models: Map<string, string | null>;
  notices: string[];
}

/** The names that a profile may use. The capitalised ones are those of maigo's profiles. */
const ROLE_OF = new Map<string, string>([
  ...[...ROLES, 'verifier'].map((role) => [role, role] as const),
  ['Raana', 'explorer'],
  ['Tomori', 'planner'],
  ['Anon', 'implementer'],
  ['Soyo', 'reviewer'],
  ['Taki', 'verifier'],
]);

const MODEL_HINT = "expected a model's name, or null for the agent's default";
const model = z.string(MODEL_HINT).trim().min(1, MODEL_HINT).nullable();

const profileSchema = z.strictObject({
  schema_version: z.literal(1, 'expected the number 1'),
  default_model: model.default(null),
  roles: z.record(z.string(), model, 'expected an object from roles to models').default({}),
});

export function parseModelProfile(text: string, file: string): ModelProfile {
  const refusal = (problems: string[]) => invalidFile(file, 'model profile', problems);
  const json = pastedData(text, file);
  let data: unknown;
  try {
    data = JSON.parse(json);
  } catch (error) {
    throw refusal([
      `It is not JSON, which has no comments and no trailing commas: ${messageOf(error)}`,
    ]);
  }
  const parsed = profileSchema.safeParse(data);
  if (!parsed.success) throw refusal(problemsIn(parsed.error));

  const { default_model: defaultModel, roles } = parsed.data;
  const profile: ModelProfile = { defaultModel, models: new Map(), notices: [] };
  const problems: string[] = [];
  for (const [name, chosen] of Object.entries(roles)) {
    const role = ROLE_OF.get(name);
    if (role === undefined) {
      problems.push(`roles: "${name}" is no role. Use: ${[...ROLE_OF.keys()].join(', ')}`);
    } else if (role === 'verifier') {
      profile.notices.push(`"${name}" in ${file} is not used: the verifier needs no model.`);
    } else if (profile.models.has(role)) {
      problems.push(`roles: "${name}" names the ${role} a second time. Keep one entry`);
    } else {
      profile.models.set(role, chosen);
    }
  }
  if (problems.length > 0) throw refusal(problems);
  return profile;
}

export async function readModelProfile(file: string): Promise<ModelProfile> {
  return parseModelProfile(await readTextFile('the model profile', file, LIMITS.configBytes), file);
}
