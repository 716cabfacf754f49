// How much of a project's instructions and skills a run takes, and how many servers a role has.
export const EQUIPMENT_LIMITS = {
  /** As in Claude Code. */
  importDepth: 4,
  instructionFiles: 200,
  /** A larger file of instructions or settings is not read, and a longer text is cut. */
  fileBytes: 1_000_000,
  documentChars: 40_000,
  /** Of instructions in one prompt. The rest is given by path. */
  promptChars: 120_000,
  skills: 100,
  /** Of all the project's skills together. */
  skillFiles: 5000,
  skillBytes: 50_000_000,
  descriptionChars: 1024,
  servers: 20,
} as const;
