// The services that all others are built on. Each user picks those that it needs.
import type { RunSpec } from '../../domain/run/spec.js';
import type { RunState } from '../../domain/run/state.js';
import type { Children } from '../signals.js';
import type { LeadLink } from '../team/lead-link.js';
import type { LabelledActivities } from './calls/activities.js';
import type { Edits } from './person/edits.js';
import type { Gates } from './person/gates.js';
import type { Journal } from './status/journal.js';
import type { Pace } from './person/pace.js';
import type { Perform } from './calls/perform.js';

export interface Core {
  /** With the base and the branch as they are now. */
  spec: () => RunSpec;
  /** The whole state, for reading: it is put together anew from its owners at each call. */
  snapshot: () => Readonly<RunState>;
  journal: Journal;
  pace: Pace;
  activities: LabelledActivities;
  perform: Perform;
  gates: Gates;
  edits: Edits;
  /** Sends signals to this run's lead, when it is a sub-issue. */
  lead: LeadLink | null;
  children: Children;
}
