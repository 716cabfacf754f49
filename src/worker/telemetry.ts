// A worker's logs, as JSON lines on stderr, and its metrics, for Prometheus.
import { DefaultLogger, type LogEntry, Runtime } from '@temporalio/worker';
import { type Logger, pino } from 'pino';
import { redactor } from '../domain/environment.js';
import { messageOf } from '../domain/errors.js';

const STAGE_SECONDS = [1, 5, 15, 60, 300, 900, 3600, 4 * 3600, 24 * 3600];

/** The SDK's own chatter below a warning is left out, but for these. */
const STEPS = new Set(['Activity started', 'Activity completed']);

/** Two of a host's three queues have activities only. */
const EXPECTED = 'No workflows registered';

export function createLog(env: Record<string, string | undefined>, host: string): Logger {
  // Each secret as it looks inside a JSON string.
  const escaped = Object.entries(env).map(
    ([name, value]) => [name, JSON.stringify(value ?? '').slice(1, -1)] as const,
  );
  const redact = redactor(Object.fromEntries(escaped));
  return pino(
    {
      base: { host },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      hooks: { streamWrite: redact },
    },
    // A log on a full disk must not end the worker.
    pino.destination({ fd: 2, sync: true }).on('error', () => {}),
  );
}

let installed = false;

/** The SDK has one runtime for a process, so the first worker's settings hold for all. */
export function installRuntime(log: Logger, metricsAddress?: string): void {
  if (installed) return;
  installed = true;

  function write({ level, message, meta = {} }: LogEntry): void {
    const as =
      level === 'ERROR' ? 'error' : level === 'WARN' ? 'warn' : STEPS.has(message) && 'info';
    if (!as || message.startsWith(EXPECTED)) return;
    const { workflowId, activityType, attempt, durationMs, error }: Record<string, unknown> = meta;
    const fields = { runId: workflowId, activityType, attempt, durationMs };
    log[as]({ ...fields, error: error ? messageOf(error) : undefined }, message);
  }
  Runtime.install({
    logger: new DefaultLogger('DEBUG', write),
    // Activities must know of a shutdown before the SDK cancels them.
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} },
      ...(metricsAddress && {
        metrics: {
          prometheus: {
            bindAddress: metricsAddress,
            countersTotalSuffix: true,
            useSecondsForDurations: true,
            histogramBucketOverrides: { quintet_stage_seconds: STAGE_SECONDS },
          },
        },
      }),
    },
  });
}
