import { expect, test } from '@jest/globals';
import { missesNameOrParameter } from '../../src/proof/experiments/reproduction.js';

test.each([
  ['TypeError: tax is not a function', true],
  ["E   TypeError: wage() got an unexpected keyword argument 'after'", true],
  ['E   TypeError: wage() takes 2 positional arguments but 3 were given', true],
  ['E   TypeError: wage() takes from 1 to 2 positional arguments but 3 were given', true],
  ['E   assert 6000 == 7200', false],
  ['E   ZeroDivisionError: division by zero', false],
])('"%s" says only that the base lacks a name or a parameter: %s', (message, isMissing) => {
  expect(missesNameOrParameter(message)).toBe(isMissing);
});
