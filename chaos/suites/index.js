// A suite has:
//   play(trial)      takes one scenario through its faults, and returns the evidence as plain data
//   promises         by name; each yields its breaches in one trial's evidence
//   sabotage         by name; each breaks a promise on purpose, with `act(stage)` at its `moment`,
//                    or by changing the `scenario`
//   summary(trials)  a line for the report
// and may have `lacks()`, `open(setting)` for what its trials share, and `alone` for one at a time.
import { attempts } from './attempts/suite.js';
import { continuing } from './continuing/suite.js';
import { gc } from './gc/suite.js';
import { landing } from './landing/suite.js';
import { proof } from './proof/suite.js';
import { runs } from './runs/suite.js';
import { sandbox } from './sandbox/suite.js';
import { watching } from './watching/suite.js';

/** The slowest first. */
export const SUITES = { watching, attempts, proof, landing, continuing, sandbox, runs, gc };
