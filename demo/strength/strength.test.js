import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isStrong } from './strength.js';

await test('rates a password', () => {
  assert.doesNotThrow(() => isStrong('correct horse'));
});
