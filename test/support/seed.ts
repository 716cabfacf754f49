import fc from 'fast-check';

// A fixed seed makes a failing property fail again on the next run.
fc.configureGlobal({ seed: 5, numRuns: 200 });
