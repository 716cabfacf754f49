// What each role would be given, and what the repository has that it would not.
import { InputError } from '../../domain/errors.js';
import type { EquipmentSpec, Grants } from '../../domain/equipment/grants.js';
import { ROLES } from '../../domain/run/turns/role.js';
import { someOf } from '../../domain/text.js';
import { hooksAt } from '../../equipment/hooks.js';
import { type Granting, grantsFor, howToTrust, projectServers } from '../grants.js';
import { type Diagnosis, diagnoses } from './diagnosis.js';

const COMMIT = 'HEAD';

function describeGrants({ skills, mcp, web }: Grants): string {
  return [
    skills === 'all' ? 'all your skills' : skills.length > 0 && `skills ${someOf(skills, 10)}`,
    mcp.length > 0 && `MCP servers ${mcp.join(', ')}`,
    web && 'the web',
  ]
    .filter(Boolean)
    .join('; ');
}

async function unusedOfRepository({ repo }: Pick<Granting, 'repo'>): Promise<string[]> {
  // A file that is not used need not be valid.
  const servers = await projectServers(repo, COMMIT).catch(() => []);
  const { hooks } = await hooksAt(repo, COMMIT).catch(() => ({ hooks: [] }));
  const has = [
    servers.length > 0 && `MCP servers (${someOf(servers)})`,
    hooks.length > 0 && 'hooks',
  ];
  const those = has.filter(Boolean).join(' and ');
  return those ? [`The repository's ${those} do not run. To allow them, ${howToTrust(repo)}.`] : [];
}

export async function diagnoseEquipment(
  given: Pick<Granting, 'config' | 'named' | 'repo' | 'roles'>,
): Promise<{ equipment?: EquipmentSpec; found: Diagnosis[] }> {
  try {
    const { equipment, notices } = await grantsFor({ ...given, commit: COMMIT, used: [...ROLES] });
    const each = Object.entries(equipment.roles ?? {}).map(
      ([role, grants]) => `${role}: ${describeGrants(grants)}`,
    );
    const unused = equipment.trusted ? [] : await unusedOfRepository(given);
    const found = [
      ...diagnoses('grants', 'ok', ...(each.length > 0 ? [each.join('\n')] : [])),
      ...diagnoses('grants', 'note', ...notices, ...unused),
    ];
    return { equipment, found };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { found: diagnoses('grants', 'problem', error.message) };
  }
}
