// The package's `quintet/schemas` export. It stands apart so that the client does not load zod.
export { configSchema } from '../domain/config.js';
export { evalReportSchema } from '../domain/eval/schema.js';
export {
  explorationSchema,
  implementationSchema,
  planSchema,
  planVerdictSchema,
  reviewSchema,
} from '../domain/handoffs/handoffs.js';
export { jsonSchemaOf } from '../domain/schema.js';
