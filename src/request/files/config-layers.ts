// How the repository's configuration goes over the user's.

type Entries = Record<string, unknown>;

const isMap = (value: unknown): value is Entries =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const entry = (map: unknown, key: string) =>
  isMap(map) && Object.hasOwn(map, key) ? map[key] : undefined;

/** Half of one definition would not fit with half of another. */
const isDefinition = ([top = '', ...below]: string[]) =>
  top === 'forge' || (['agents', 'mcpServers'].includes(top) && below.length > 0);

function merged(under: unknown, over: unknown, at: string[]): unknown {
  if (over === undefined) return under;
  if (!isMap(under) || !isMap(over) || isDefinition(at)) return over;
  const keys = new Set([...Object.keys(under), ...Object.keys(over)]);
  return Object.fromEntries(
    [...keys].map((key) => [key, merged(entry(under, key), entry(over, key), [...at, key])]),
  );
}

const agentOf = (config: unknown, role: string) =>
  entry(entry(entry(config, 'roles'), role), 'agent') ?? entry(config, 'agent');

/** A model belongs to its agent, so a role that gets another agent leaves the user's models behind. */
function withoutOthersModels(user: unknown, both: unknown): unknown {
  if (!isMap(user) || !isMap(user.roles)) return user;
  const roles = Object.entries(user.roles).map(([role, given]) => {
    const own = agentOf(user, role);
    if (!isMap(given) || own === undefined || own === agentOf(both, role)) return [role, given];
    const { model: _model, escalateTo: _escalateTo, ...rest } = given;
    return [role, rest];
  });
  return { ...user, roles: Object.fromEntries(roles) as Entries };
}

/** Maps merge key by key. Any other value of the project's, a list too, replaces the user's. */
export function overlay(user: unknown, project: unknown): unknown {
  return merged(withoutOthersModels(user, merged(user, project, [])), project, []);
}
