export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // `npm test` leaves out the files named *.full.test.ts. `npm run test:full` runs every file.
  testPathIgnorePatterns: process.env.TEST_TIER === 'quick' ? ['\\.full\\.test\\.ts$'] : [],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  testSequencer: '<rootDir>/test/support/sequencer.js',
  setupFiles: ['<rootDir>/test/support/seed.ts'],
  // A frozen host's open polls each swallow a task, so moving a team off one takes over a minute.
  testTimeout: 300_000,
  // More than two cores have, because many tests wait for a timeout or a restart.
  maxWorkers: 5,
};
