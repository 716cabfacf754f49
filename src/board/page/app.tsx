import {
  ChartColumn,
  Inbox as InboxIcon,
  Keyboard,
  LayoutGrid,
  Plus,
  SunMoon,
} from 'lucide-preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Overview } from '../protocol.js';
import { Health, Locked } from './health.js';
import { Help } from './keyboard/help.js';
import { Inbox } from './inbox/inbox.js';
import { useKeys } from './keyboard/keys.js';
import { useLive } from './api/live.js';
import { lazyComponent } from './parts/lazy.js';
import { Loading } from './parts/states.js';
import { Toasts } from './parts/toasts.js';
import { go, hrefOf, useRoute } from './route.js';
import { RunPage } from './run/run-page.js';
import { filterIn } from './runs/filter.js';
import { NewRunDialog } from './runs/new-run.js';
import { Runs } from './runs/runs.js';
import { toggleTheme } from './theme.js';

const Usage = lazyComponent(async () => (await import('./usage/usage.js')).Usage);

export function App() {
  const {
    parts: [section, id, part],
    query,
  } = useRoute();
  const overview = useLive<Overview>('/overview');
  const [dialog, setDialog] = useState<'new' | 'help'>();
  // The way back to the runs leads to those that were shown.
  const runsHref = useRef(hrefOf('runs'));
  if (section === 'runs' && !id) runsHref.current = location.hash;
  const { data, failure } = overview;
  const waiting = data?.inbox.length ?? 0;
  const startNew = () => setDialog('new');
  const close = () => setDialog(undefined);

  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) Quintet` : 'Quintet';
  }, [waiting]);
  useKeys({
    i: () => go('inbox'),
    l: () => location.assign(runsHref.current),
    n: startNew,
    t: toggleTheme,
    '?': () => setDialog('help'),
  });

  function view() {
    if (section === 'runs' && id) return <RunPage key={id} id={id} tab={part} overview={data} />;
    if (section === 'usage') return <Usage />;
    if (!data) return failure ? null : <Loading />;
    return section === 'runs' ? (
      <Runs overview={data} filter={filterIn(query)} onNew={startNew} />
    ) : (
      <Inbox overview={data} runId={id} gateId={part} onNew={startNew} />
    );
  }

  // A page that has been in use may hold words that are not sent yet.
  if (failure?.kind === 'locked' && !data) return <Locked />;
  return (
    <>
      <header class="top">
        <a class="brand" href="#/inbox" aria-label="Quintet">
          <img src="/static/icon.svg" alt="" width={24} height={24} />
          <span>Quintet</span>
        </a>
        <nav class="links" aria-label="Views">
          <a href="#/inbox" aria-current={section !== 'runs' && section !== 'usage' && 'page'}>
            <InboxIcon />
            Inbox
            {waiting > 0 && <span class="count urgent">{waiting}</span>}
          </a>
          <a href={runsHref.current} aria-current={section === 'runs' && 'page'}>
            <LayoutGrid />
            Runs
          </a>
          <a href="#/usage" aria-label="Usage" aria-current={section === 'usage' && 'page'}>
            <ChartColumn />
            <span class="wide-only">Usage</span>
          </a>
        </nav>
        <button class="icon wide-only" aria-label="Keys" onClick={() => setDialog('help')}>
          <Keyboard />
        </button>
        <button class="icon" aria-label="Switch the theme" onClick={toggleTheme}>
          <SunMoon />
        </button>
        <button aria-label="New run" onClick={startNew}>
          <Plus />
          <span class="wide-only">New run</span>
          <kbd>N</kbd>
        </button>
      </header>
      <Health {...overview} />
      <main>{view()}</main>
      {dialog === 'new' && data && <NewRunDialog overview={data} onClose={close} />}
      {dialog === 'help' && <Help onClose={close} />}
      <Toasts />
    </>
  );
}
