import path from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseConfig, readConfig } from '../../src/request/files/config-file.js';
import { parseModelProfile } from '../../src/request/files/model-profile.js';
import { checkRunId, newRunId } from '../../src/request/run-id.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

const CONFIG = `setup: |
  npm ci
  npm run build
checks:
  - { name: test, run: true, timeout: 1.5 min }
limits:
  # rounds: 2
`;

test('a file saved on Windows reads like a clean one', async () => {
  const dir = writeFiles(scratchDir(), {
    clean: CONFIG,
    windows: `\uFEFF${CONFIG.replaceAll('\n', '\r\n')}`,
  });
  const clean = await readConfig(dir, { HOME: dir }, path.join(dir, 'clean'));
  expect(clean).toMatchObject({
    setup: ['npm ci\nnpm run build'],
    checks: [{ run: 'true', timeout: 90_000 }],
    limits: { rounds: 6, idle: 600_000 },
  });
  const windows = await readConfig(dir, { HOME: dir }, path.join(dir, 'windows'));
  expect({ ...windows, files: clean.files }).toEqual(clean);
});

test('an empty file is the defaults, and `checks: []` is not "detect them"', () => {
  expect(parseConfig('# nothing\n', 'f').checks).toBeUndefined();
  expect(parseConfig('checks: []', 'f').checks).toEqual([]);
});

test('any task gives a valid id', () => {
  expect(newRunId('# Réject empty passwords, at login and elsewhere')).toMatch(
    /^reject-empty-passwords-at-login-[\da-f]{4}$/,
  );
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', size: 'large' }), (task) =>
      Boolean(checkRunId(newRunId(task))),
    ),
  );
});

test('a command is kept as typed, or refused where YAML would change it', () => {
  const { agents } = parseConfig('agents: { a: { type: command, command: [x, 1.10, 007] } }', 'f');
  expect(agents.a).toMatchObject({ command: ['x', '1.10', '007'] });
  expect(() => parseConfig('setup: ! grep TODO', 'f')).toThrow(/line 1.*quotes/);
  expect(() => parseConfig('\nchecks: [{ name: a, run: eslint --ext .js,.ts }]', 'f')).toThrow(
    /line 2.*quotes/,
  );
});

test('pasted data is read, or refused with its cause', () => {
  const profile = '{\n\u00A0"schema_version":\u00A01, "default_model": "m"}';
  expect(parseModelProfile(profile, 'f').defaultModel).toBe('m');
  expect(() => parseModelProfile('```json\n{}\n```', 'f')).toThrow(/code fence/);
  expect(() => parseConfig('```yaml\nagent: a\n```', 'f')).toThrow(/code fence/);
  expect(() => parseConfig('checks: [{ name: a }]', 'f')).toThrow('checks[0].run: is missing');
});
