import { X } from 'lucide-preact';
import type { ComponentChildren, DOMAttributes } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Props extends Pick<
  DOMAttributes<HTMLDialogElement>,
  'onPaste' | 'onDrop' | 'onDragOver'
> {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, children, ...listeners }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    // Closing, unlike removing, gives the focus back.
    return () => shown?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose} {...listeners}>
      <header>
        <h2>{title}</h2>
        <button class="icon" aria-label="Close" onClick={onClose}>
          <X />
        </button>
      </header>
      {children}
    </dialog>
  );
}
