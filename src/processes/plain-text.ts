// Takes colour and other terminal escapes out of a process's output.

/** Control sequences such as colours, strings such as links and titles, and the short escapes. */
// oxlint-disable-next-line no-control-regex
const ESCAPE = /\x1B(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1B\n]*(?:\x07|\x1B\\)|[ -/]*[0-Z^-~])/g;
// oxlint-disable-next-line no-control-regex
const UNFINISHED = /\x1B(?:\[[0-?]*[ -/]*|\][^\x07\x1B\n]*\x1B?|[ -/]*)$/;
const LONGEST_ESCAPE = 4096;

/** `util.stripVTControlCharacters` will not do: it matches part of an escape, and text after it. */
export function plainTextStream() {
  let held = '';
  return {
    /** Holds back an escape that the next chunk may finish. */
    push(chunk: string): string {
      const text = held + chunk;
      held = UNFINISHED.exec(text.slice(-LONGEST_ESCAPE))?.[0] ?? '';
      return text.slice(0, text.length - held.length).replace(ESCAPE, '');
    },
    end: () => held.replaceAll('\x1B', ''),
  };
}
