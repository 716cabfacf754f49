// An edit changes a map of paths to texts in place.
import { createHash } from 'node:crypto';

export const write = (name, text) => (files) => (files[name] = text);
export const remove = (name) => (files) => delete files[name];
export const append = (name, text) => (files) => (files[name] += text);

export const replace = (name, old, text) => (files) => {
  const changed = files[name].replace(old, () => text);
  if (changed === files[name]) throw new Error(`${name} does not have ${old}`);
  files[name] = changed;
};

export function edited(base, edits) {
  const files = { ...base };
  for (const edit of edits.flat(Infinity)) edit(files);
  return files;
}

/** Made at run time, so that no scanner finds a token in this repository. */
export function fakeToken(prefix) {
  const noise = createHash('sha512').update(prefix).digest('base64').replaceAll(/\W/g, '');
  return [prefix, noise.slice(0, 36)].join('_');
}
