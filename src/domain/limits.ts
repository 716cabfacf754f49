// Limits of size. Those on what enters the workflow keep its history far below Temporal's own.
export const LIMITS = {
  taskBytes: 2_000_000,
  /** A longer task is kept in git, and the history holds its beginning. */
  inlineTaskChars: 8000,
  configBytes: 64_000,
  handoffBytes: 64_000,
  /** How many a run may have; the size of each, and of all that one request gives. */
  attachments: 20,
  attachmentBytes: 25_000_000,
  attachmentsBytes: 50_000_000,
  /** What --dirty takes. */
  dirtyFiles: 10_000,
  dirtyBytes: 200_000_000,
  /** A message, note, answer or decision of a person's. */
  noteChars: 16_000,
  /** All of a run's messages together. */
  messagesChars: 200_000,
  stopConditions: 50,
  conditionChars: 2000,
  /** A message between teammates; how many each may send; how long a chain of answers may get. */
  teamMessageChars: 4000,
  teamMessagesEach: 20,
  teamMessageChain: 4,
  subIssues: 200,
  graphBytes: 500_000,
  /** How many levels of sub-issues a run may have below it. */
  depth: 3,
  /** Test ids in each list of a verification. */
  listedTests: 200,
  /** What one turn or command may add to the run's log. */
  loggedChars: 20_000_000,
} as const;

/** How many of a lead's sub-issues can be set to work at once. */
export const MOST_AT_ONCE = 64;

/** Each attempt's tests run on every other, so the work grows with the square of this. */
export const MOST_ATTEMPTS = 8;
