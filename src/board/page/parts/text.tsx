// Text from tasks, agents and repositories. It only ever becomes text nodes.
import type { ComponentChildren } from 'preact';
import { webAddress } from '../format.js';

/** Text in which `this` is set as code, as agents often write it. */
export function Text({ children }: { children: string }) {
  const parts = children.split(/`([^`\n]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function Prose({ children }: { children: string }) {
  return (
    <p class="prose">
      <Text>{children}</Text>
    </p>
  );
}

interface ListProps {
  title: string;
  items: ComponentChildren[];
  kind?: 'bullets' | 'numbers' | 'rows';
}

/** A titled list, or nothing when it is empty. */
export function List({ title, items, kind = 'bullets' }: ListProps) {
  if (items.length === 0) return null;
  const Tag = kind === 'numbers' ? 'ol' : 'ul';
  return (
    <section>
      <h3>{title}</h3>
      <Tag class={kind}>
        {items.map((item, index) => (
          <li key={index}>{typeof item === 'string' ? <Text>{item}</Text> : item}</li>
        ))}
      </Tag>
    </section>
  );
}

/** A link that leaves the board, or its bare label when the address is not the web's. */
export function ExternalLink({ href, children }: { href: unknown; children?: ComponentChildren }) {
  const address = webAddress(href);
  return address ? (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    <>{children}</>
  );
}
