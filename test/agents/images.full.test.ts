// The real programs send an attached image to the model as an image.
import { expect, test } from '@jest/globals';
import { png, saved } from '../starting/support.js';
import { SUBJECTS } from './subjects.js';

const output = { summary: 'Seen' };
const script = { Look: [{ do: 'hand-off' as const, output }] };
const attached = (content: Buffer) => ({
  images: [{ name: 'shot.png', path: saved('shot.png', content), mediaType: 'image/png' as const }],
});
const withModel = SUBJECTS.filter(({ type }) => type !== 'command');

test.each(withModel)('$name sends it, and keeps it in the conversation', async (subject) => {
  const cast = await subject.cast(script);
  const image = png();
  const sent = [`data:image/png;base64,${image.toString('base64')}`];

  const first = await cast.take({ prompt: 'Look', access: 'read' }, attached(image));
  expect(first.end).toEqual({ type: 'result', output });
  expect(cast.images?.()).toEqual(sent);
  if (subject.type === 'acp') return;

  await cast.take({ prompt: 'Look', access: 'read', conversation: first.conversation() });
  expect(cast.images?.()).toEqual(sent);
});

test("Claude Code brings a large one under its provider's 5 MB", async () => {
  const cast = await SUBJECTS.find(({ type }) => type === 'claude')!.cast(script);

  const turn = await cast.take({ prompt: 'Look' }, attached(png(1500)));

  expect(turn.end).toEqual({ type: 'result', output });
  expect(cast.images?.().map((url) => url.length < 5 * 2 ** 20)).toEqual([true]);
});
