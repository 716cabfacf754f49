/** Whether `file` is `dir` or lies below it. Both must be normalised, and links are not followed. */
export const contains = (dir: string, file: string) =>
  file === dir || file.startsWith(dir === '/' ? dir : `${dir}/`);
