import type { ComponentChildren } from 'preact';

export interface Meter {
  label: ComponentChildren;
  amount: number;
  /** The amount in words. */
  text: string;
  title?: string;
}

/** A bar for each part of a whole. */
export function Meters({
  rows,
  whole,
  children,
}: {
  rows: Meter[];
  whole: number;
  children?: ComponentChildren;
}) {
  return (
    <dl class="cost">
      {rows.map(({ label, amount, text, title }, index) => (
        <div key={index} title={title}>
          <dt class="truncate">{label}</dt>
          <dd class="meter">
            <i style={{ width: `${(100 * amount) / (whole || 1)}%` }} />
          </dd>
          <dd>{text || '–'}</dd>
        </div>
      ))}
      {children}
    </dl>
  );
}
