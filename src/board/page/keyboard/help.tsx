import { Dialog } from '../parts/dialog.js';

const KEYS = {
  Anywhere: {
    I: 'The inbox',
    L: 'The runs',
    N: 'A new run',
    T: 'Light or dark',
    '?': 'These keys',
  },
  'In the inbox': {
    'J K': 'The next and previous gate',
    'Alt Enter': 'Approve the plan',
    R: 'Ask for a revision',
    C: 'Write an answer or a decision',
    O: 'Open the run',
  },
  'Among the runs': { 'J K': 'The next and previous run', '/': 'Search' },
  'In a run': {
    '1 2 3': 'Its tabs',
    M: 'Message the agents',
    '/': 'Search the output',
  },
  'In a text box': { 'Ctrl Enter': 'Send', Esc: 'Leave it' },
};

export function Help({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <div class="keys">
        {Object.entries(KEYS).map(([place, keys]) => (
          <section key={place}>
            <h3>{place}</h3>
            {Object.entries(keys).map(([names, meaning]) => (
              <p key={names}>
                <span>{meaning}</span>
                {names.split(' ').map((name) => (
                  <kbd key={name}>{name}</kbd>
                ))}
              </p>
            ))}
          </section>
        ))}
      </div>
      <a class="small" href="/static/licences.txt" target="_blank">
        Licences of the libraries in this page
      </a>
    </Dialog>
  );
}
