const LOG_CHARS = 200_000;

/** A job's log without its times. It can have gigabytes, so only its end is ever held. */
export async function endOfLog(body: AsyncIterable<Uint8Array> | null): Promise<string> {
  const decoder = new TextDecoder();
  let end = '';
  for await (const part of body ?? []) {
    end = (end + decoder.decode(part, { stream: true })).slice(-LOG_CHARS);
  }
  return end.replaceAll(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
}
