import { forgeOf } from '../../domain/forge/forge.js';
import { may } from '../../domain/forge/authority.js';
import { providerOf } from '../../forge/providers.js';
import { templateAt } from '../../forge/text/template.js';
import { Memory } from '../../memory/memory.js';
import { guidanceOf } from '../equipment/guidance.js';
import { unreadConventions } from './conventions.js';
import type { CheckoutDeps } from './checkout-deps.js';

const MOST_WARNINGS = 20;

/** A warning for each file that the person wrote for this run to read, and that it cannot. */
export async function unreadFiles(deps: CheckoutDeps): Promise<string[]> {
  const { spec, repo, work, home } = deps;
  // Its lead has warned of them.
  if (spec.parent) return [];
  const forge = forgeOf(spec);
  const template = may(forge, 'pr')
    ? await templateAt(providerOf(forge?.choice), repo.git, spec.base.commit)
    : undefined;
  return [
    ...(await guidanceOf(deps)).warnings.slice(0, MOST_WARNINGS),
    ...unreadConventions(work.dir),
    ...new Memory(home).warnings(spec.repo.gitDir),
    ...(template?.warnings ?? []),
  ];
}
