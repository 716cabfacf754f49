// The building blocks of hand-offs. Agents leave out, or write null for, what they have nothing to
// say about.
import * as z from 'zod';

export const text = z.string().trim().min(1);

export const list = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

export const optional = <T extends z.ZodType>(value: T) =>
  value.nullish().transform((given) => given ?? null);
