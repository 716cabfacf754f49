// Loaded into a command, to learn the most memory that it took.
const { writeFileSync } = require('node:fs');

process.on('exit', () => {
  const megabytes = Math.round((process.resourceUsage().maxRSS * 1024) / 1e6);
  writeFileSync(process.env.BENCH_PEAK, String(megabytes));
});
