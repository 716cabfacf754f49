import { SaxesParser } from 'saxes';
import type { TestResult } from '../../domain/verdicts/check.js';
import { QuintetError } from '../../domain/errors.js';

/** The test cases of a JUnit XML document. Throws when it is not well-formed. */
export function parseJunit(xml: string): TestResult[] {
  if (xml.trim() === '') {
    throw new QuintetError('is empty.', 'Have the runner write JUnit XML there.');
  }
  if (xml.slice(0, 4).includes('\0')) {
    throw new QuintetError('is not UTF-8.', 'Have the runner write it as UTF-8.');
  }
  const tests: TestResult[] = [];
  const suites: string[] = [];
  let test: TestResult | undefined;
  let inFailure = false;
  const explain = (text = '') => {
    if (!test || !inFailure || !text.trim()) return;
    const earlier = test.message ?? '';
    test.message = text.includes(earlier) ? text : `${earlier}\n${text}`;
  };

  const parser = new SaxesParser<{ xmlns: false }>();
  parser.on('error', (error) => {
    // Runners copy colour codes into their reports, though XML forbids them.
    if (!/disallowed character|malformed character entity/.test(error.message)) throw error;
  });
  parser.on('opentag', ({ name: tag, attributes: { name = '', classname, message, status } }) => {
    if (tag === 'testsuite') suites.push(name);
    else if (tag === 'testcase') {
      const parents = new Set([...suites, classname].filter((part) => part && part !== name));
      const skipped = /^(skipped|notrun|disabled)$/.test(status ?? '');
      test = { id: [...parents, name].join(' > '), status: skipped ? 'skipped' : 'passed' };
      tests.push(test);
    } else if (test && (tag === 'failure' || tag === 'error')) {
      test.status = 'failed';
      inFailure = true;
      explain(message);
    } else if (tag === 'skipped' && test?.status === 'passed') test.status = 'skipped';
  });
  parser.on('closetag', ({ name: tag }) => {
    inFailure = false;
    if (tag === 'testsuite') suites.pop();
    if (tag === 'testcase') test = undefined;
  });
  parser.on('text', explain);
  parser.on('cdata', explain);
  parser.write(xml.trimStart()).close();
  return tests;
}
