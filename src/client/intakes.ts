// Unattended intake. Each is a Temporal Schedule, whose workflow polls a label once.
import {
  Client,
  Connection,
  ScheduleAlreadyRunning,
  ScheduleNotFoundError,
} from '@temporalio/client';
import { runEnvironment } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import { oneLine } from '../domain/text.js';
import type { IntakePoll, Intake } from '../domain/forge/intake.js';
import type { IntakeRequest } from '../request/forge/intake.js';
import { hostNameOf } from '../store/host-name.js';
import { payloadCodec } from '../store/payloads/codec.js';
import { PayloadKeys } from '../store/payloads/keys.js';
import {
  forgetIntakeEnvironment,
  saveIntakeEnvironment,
  intakeIdsIn,
} from '../store/intake-environment.js';
import { INTAKE_WORKFLOW, TASK_QUEUE } from '../workflows/signals.js';
import type { Backend, Need } from './backend.js';
import { withChannelArgs } from './transport/grpc.js';
import { requirePerson } from './control/deciding.js';
import { keepingMirror } from './control/starting.js';

export interface IntakeStatus extends Omit<Intake, 'fleet' | 'repo' | 'choice'> {
  next: string | null;
  last: IntakePoll | null;
}

const shown = ({ fleet: _fleet, repo: _repo, choice: _choice, ...rest }: Intake) => rest;

async function lastPoll(client: Client, polls: string[]): Promise<IntakePoll | null> {
  for (const id of polls.toReversed()) {
    const handle = client.workflow.getHandle(id);
    const found = await handle.describe().catch(() => undefined);
    if (found?.status.name === 'COMPLETED') return (await handle.result()) as IntakePoll;
  }
  return null;
}

async function statusOf(client: Client, id: string): Promise<IntakeStatus | undefined> {
  try {
    const { action, info } = await client.schedule.getHandle(id).describe();
    if (action.workflowType !== INTAKE_WORKFLOW) return undefined;
    const intake = shown((action.args ?? [])[0] as Intake);
    const polls = info.recentActions.map((each) => each.action.workflow.workflowId);
    const next = info.nextActionTimes[0]?.toISOString() ?? null;
    return { ...intake, next, last: await lastPoll(client, polls) };
  } catch (error) {
    if (error instanceof ScheduleNotFoundError) return undefined;
    throw error;
  }
}

export class Intakes {
  constructor(private readonly backend: Backend) {}

  /** Makes the schedule for a label, or replaces it, and polls at once. */
  async add(request: IntakeRequest): Promise<IntakeStatus> {
    requirePerson(this.backend);
    const { home } = this.backend.options;
    const env = runEnvironment(this.backend.options.env);
    const fleet = this.backend.embedded ? null : { near: hostNameOf(home) ?? null };
    const { intakeFor } = await import('../request/forge/intake.js');
    const intake = await keepingMirror(this.backend, request.repo ?? '', () =>
      intakeFor(request, { env, home, fleet }),
    );
    const { id: scheduleId, everyMs } = intake;
    const settings = {
      spec: { intervals: [{ every: Math.round(everyMs / 1000) * 1000 }] },
      action: {
        type: 'startWorkflow' as const,
        workflowType: INTAKE_WORKFLOW,
        taskQueue: TASK_QUEUE,
        args: [intake],
      },
      // One poll finds all that the missed ones would have.
      policies: { overlap: 'SKIP', catchupWindow: '1 minute' } as const,
    };

    // Workers on other machines have their own.
    if (!intake.fleet || intake.fleet.near) saveIntakeEnvironment(home, scheduleId, env);
    return this.using('worker', async (client) => {
      const handle = client.schedule.getHandle(scheduleId);
      await client.schedule.create({ scheduleId, ...settings }).catch((error: unknown) => {
        if (!(error instanceof ScheduleAlreadyRunning)) throw error;
        return handle.update(({ state }) => ({ ...settings, state }));
      });
      await handle.trigger('SKIP');
      return { next: null, last: null, ...(await statusOf(client, scheduleId)), ...shown(intake) };
    });
  }

  async list(): Promise<IntakeStatus[]> {
    if (this.backend.isEmpty()) return [];
    return this.using('server', async (client) => {
      // The server's list lags, so it may lack one that was made a moment ago.
      const ids = new Set(intakeIdsIn(this.backend.options.home));
      for await (const { scheduleId } of client.schedule.list()) {
        if (scheduleId.startsWith('intake-')) ids.add(scheduleId);
      }
      const all = await Promise.all([...ids].toSorted().map((id) => statusOf(client, id)));
      return all.filter((each) => each !== undefined);
    });
  }

  /** By its id, or by its label. The runs that it has started go on. */
  async remove(name: string): Promise<IntakeStatus> {
    requirePerson(this.backend);
    const [found, another] = (await this.list()).filter(
      ({ id, label }) => id === name || label.toLowerCase() === name.toLowerCase(),
    );
    if (!found || another) {
      const problem = found ? 'Several intakes have the label' : 'There is no intake';
      throw new InputError(
        `${problem} "${oneLine(name, 100)}".`,
        '`quintet intake list` shows their ids.',
      );
    }
    await this.using('server', (client) => client.schedule.getHandle(found.id).delete());
    forgetIntakeEnvironment(this.backend.options.home, found.id);
    return found;
  }

  private async using<T>(need: Need, work: (client: Client) => Promise<T>): Promise<T> {
    await this.backend.connect(need);
    const { connectionOptions, namespace } = await this.backend.target();
    const { embedded, options } = this.backend;
    const keys = new PayloadKeys(embedded ? '' : options.env.QUINTET_PAYLOAD_KEY);
    const dataConverter = { payloadCodecs: [payloadCodec(keys)] };
    const connection = await Connection.connect(withChannelArgs(connectionOptions));
    return work(new Client({ connection, namespace, dataConverter })).finally(() =>
      connection.close(),
    );
  }
}
