// How many members a panel has, and what a review's look for.
import { InputError } from '../../domain/errors.js';
import { MOST_SEATS, type PanelSpec } from '../../domain/team/panel.js';
import { itemsOf, specialtiesIn } from '../../domain/team/specialties.js';
import type { PanelRequest } from '../request.js';

const DEFAULT_SEATS = 3;
const FOCUS_CHARS = 1000;

function focusedOn(focus: string): string[] {
  const items = focus.length > FOCUS_CHARS ? [] : itemsOf(focus);
  if (items.length > 0) return items;
  throw new InputError(
    `--focus takes a list of at most ${FOCUS_CHARS} characters.`,
    'Give one such as "security, accessibility".',
  );
}

export function seatingOf(
  { template, size, focus }: PanelRequest,
  words: string,
): Pick<PanelSpec, 'template' | 'size' | 'specialties'> {
  if (template !== 'review') {
    if (focus === undefined) return { template, size: size ?? DEFAULT_SEATS };
    throw new InputError(
      '--focus is for a review.',
      `Say in the text what the ${template} is about.`,
    );
  }
  const specialties = focus === undefined ? specialtiesIn(words) : focusedOn(focus);
  const oneEach = Math.min(Math.max(specialties.length, DEFAULT_SEATS), MOST_SEATS);
  return { template, size: size ?? oneEach, specialties };
}
