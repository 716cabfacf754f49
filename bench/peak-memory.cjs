// Loaded into a command, to learn the most memory that it took.
const { readFileSync, writeFileSync } = require('node:fs');

process.on('exit', () => {
  // Not `resourceUsage`, whose peak starts at that of the parent.
  const [, kibibytes] = /VmHWM:\s+(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'));
  const megabytes = Math.round((kibibytes * 1024) / 1e6);
  writeFileSync(process.env.BENCH_PEAK, String(megabytes));
});
