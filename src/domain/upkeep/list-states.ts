/** What `list` can be asked for. `open` stands for the first three, and `ended` for the next four. */
export const LIST_STATES = [
  ...(['running', 'waiting', 'paused'] as const),
  ...(['done', 'failed', 'rejected', 'cancelled'] as const),
  ...(['open', 'ended'] as const),
];
