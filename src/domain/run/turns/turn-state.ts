// The part of a run's state that an agent's turn is given.
import { pick } from '../../pick.js';
import type { Role } from './role.js';
import type { RunState } from '../state.js';

const FOR_A_TURN = [
  ...(['turn', 'interrupted', 'conversations', 'editable', 'escalated'] as const),
  ...(['project', 'setup', 'baseline', 'team', 'panel'] as const),
  ...(['exploration', 'plan', 'planRevision', 'planFeedback', 'approval'] as const),
  ...(['conditions', 'messages', 'revisionNotes', 'answered', 'reassigned'] as const),
  ...(['round', 'current', 'previous', 'excusedTests', 'wrongTests', 'tester'] as const),
  ...(['earlier', 'onBranch'] as const),
];

/** Only the reviewer gets the earlier reviews. */
export type TurnState = Pick<RunState, (typeof FOR_A_TURN)[number]> &
  Partial<Pick<RunState, 'exchanges'>>;

export function turnStateOf(state: RunState, role: Role): TurnState {
  const common = pick(state, FOR_A_TURN);
  return role === 'reviewer' ? { ...common, exchanges: state.exchanges } : common;
}
