import type { FunctionComponent } from 'preact';
import { useEffect, useErrorBoundary, useState } from 'preact/hooks';
import { messageOf } from '../../../domain/errors.js';
import { Loading, Problem } from './states.js';

/** A component whose code is fetched when it is first shown, so that the first view comes sooner. */
export function lazyComponent<Props extends object>(load: () => Promise<FunctionComponent<Props>>) {
  let Loaded: FunctionComponent<Props> | undefined;
  return function Lazy(props: Props) {
    const [outcome, setOutcome] = useState<'loaded' | 'failed'>();
    // These parse what others wrote, and a failure must not take the gate beside them down.
    const [broken] = useErrorBoundary() as [unknown, unknown];
    useEffect(() => {
      load()
        .then((component) => {
          Loaded = component;
          setOutcome('loaded');
        })
        .catch(() => setOutcome('failed'));
    }, []);
    if (broken) return <Problem text={`This cannot be drawn. ${messageOf(broken)}`} />;
    if (Loaded) return <Loaded {...props} />;
    return <Loading problem={outcome && 'The board does not answer. Reload the page.'} />;
  };
}

export const Markdown = lazyComponent(async () => (await import('./markdown.js')).Markdown);
