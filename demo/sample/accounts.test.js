import assert from 'node:assert/strict';
import { test } from 'node:test';
import { login, register } from './accounts.js';

await test('logs in with the right password only', () => {
  register('user', 'correct horse');
  assert.equal(login('user', 'correct horse'), true);
  assert.equal(login('user', 'wrong'), false);
});
