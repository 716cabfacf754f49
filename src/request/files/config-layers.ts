// How the repository's configuration goes over the user's.

type Entries = Record<string, unknown>;

/** Their entries are definitions, and half of one would not fit with half of another. */
const DEFINITIONS = ['agents', 'mcpServers'];

const isMap = (value: unknown): value is Entries =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A model belongs to its agent, so a role that changes agent leaves the models behind. */
function withoutOthersModels(role: Entries, over: Entries): Entries {
  if (over.agent === undefined || role.agent === undefined || over.agent === role.agent) {
    return role;
  }
  const { model: _model, escalateTo: _escalateTo, ...rest } = role;
  return rest;
}

/** Maps merge key by key. Any other value of `over`, a list too, replaces that of `under`. */
export function overlay(under: unknown, over: unknown, [top, ...below]: string[] = []): unknown {
  if (over === undefined) return under;
  if (!isMap(under) || !isMap(over)) return over;
  if (top === undefined) return merged(under, over, []);
  if (below.length === 1 && DEFINITIONS.includes(top)) return over;
  // An address belongs to its kind of forge.
  if (top === 'forge' && over.type) return merged({ ...under, url: undefined }, over, [top]);
  const isRole = below.length === 1 && top === 'roles';
  return merged(isRole ? withoutOthersModels(under, over) : under, over, [top, ...below]);
}

function merged(under: Entries, over: Entries, at: string[]): Entries {
  const keys = new Set([...Object.keys(under), ...Object.keys(over)]);
  const own = (map: Entries, key: string) => (Object.hasOwn(map, key) ? map[key] : undefined);
  return Object.fromEntries(
    [...keys].map((key) => [key, overlay(own(under, key), own(over, key), [...at, key])]),
  );
}
