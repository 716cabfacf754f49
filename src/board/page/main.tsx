import { render } from 'preact';
import { App } from './app.js';
import { takeToken } from './server.js';
import { restoreTheme } from './theme.js';

restoreTheme();
await takeToken();
render(<App />, document.body);
