// Stands in for a turbo on PATH, which may be a native program that preload.cts never sees.
// Usage: turbo.js PROGRAM ARGUMENT...
import { spawnSync } from 'node:child_process';
import caches = require('./task-caches.cjs');

const [program = '', ...args] = process.argv.slice(2);
const { status } = spawnSync(program, caches.turboWithoutCache(args), { stdio: 'inherit' });
process.exitCode = status ?? 1;
