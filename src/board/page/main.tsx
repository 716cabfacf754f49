import { render } from 'preact';
import { App } from './app.js';
import { takeToken } from './api/request.js';
import { keepScrollPositions } from './scroll.js';
import { restoreTheme } from './theme.js';

restoreTheme();
await takeToken();
keepScrollPositions();
render(<App />, document.body);
