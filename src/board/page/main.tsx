import { render } from 'preact';
import { App } from './app.js';
import { takeToken } from './api/request.js';
import { restoreTheme } from './theme.js';

restoreTheme();
await takeToken();
render(<App />, document.body);
