// What stands in for content that is absent, on its way, or refused.
import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { Text } from './text.js';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  text: string;
  children?: ComponentChildren;
}

export function Empty({ icon: Icon, title, text, children }: EmptyProps) {
  return (
    <div class="empty">
      <span class="emblem">
        <Icon />
      </span>
      <h2>{title}</h2>
      <p>{text}</p>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

/** With a `problem`, that is shown instead. */
export function Loading({ problem }: { problem?: string }) {
  if (problem) return <Problem text={problem} />;
  return (
    <div class="loading" role="progressbar" aria-label="Loading">
      <i />
      <i />
      <i />
      <i />
    </div>
  );
}

/** Why a box that is still on the page can no longer be sent. */
export function TooLate({ text }: { text: string }) {
  return (
    <p class="notice" role="alert">
      <strong>Not sent.</strong> <Text>{text}</Text>
    </p>
  );
}

export function Problem({ text }: { text: string | null | undefined }) {
  return text ? (
    <p class="problem" role="alert">
      <Text>{text}</Text>
    </p>
  ) : null;
}
