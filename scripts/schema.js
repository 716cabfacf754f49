// Prints the JSON Schema of quintet.yaml, for editors.
import * as z from 'zod';
import { configSchema } from '../dist/domain/config.js';

const schema = z.toJSONSchema(configSchema, {
  target: 'draft-7',
  io: 'input',
  override({ jsonSchema }) {
    // A JSON Schema's pattern has no flags, and units may be typed in either case.
    jsonSchema.pattern &&= jsonSchema.pattern
      .replace('[a-z]', '[a-zA-Z]')
      .replace('[kmgtp]?b', '[kmgtpKMGTP]?[bB]');
  },
});
console.log(JSON.stringify({ title: 'quintet.yaml', ...schema }));
