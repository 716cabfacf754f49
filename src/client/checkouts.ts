// What the client does with a run's files on this machine.
import { runEnvironment } from '../domain/environment.js';
import type { RunSpec } from '../domain/run/spec.js';
import { Checkout } from '../git/checkout/checkout.js';
import { Repository } from '../git/repository.js';
import { WorkCheckout } from '../git/checkout/work-checkout.js';
import { checkoutPlace } from '../store/checkout-place.js';
import type { Backend } from './backend.js';

export function workOf({ options }: Backend, spec: RunSpec): WorkCheckout {
  const here = options.home.locate(spec.repo);
  const repo = new Repository(here, runEnvironment(options.env));
  return new WorkCheckout(checkoutPlace(options.home, spec, 'work', repo.env), repo, spec);
}

/** Removes the checkouts, after saving whatever a person has left in them. Says where that is. */
export async function removeCheckouts(
  backend: Backend,
  spec: RunSpec,
  names = ['verify'],
): Promise<string[]> {
  const { home } = backend.options;
  const work = workOf(backend, spec);
  await work.close('Edits made before closing');
  for (const name of names.filter((each) => each !== 'work')) {
    await new Checkout(checkoutPlace(home, spec, name, work.repo.env), work.repo, spec).remove();
  }
  return work.notices.take();
}
