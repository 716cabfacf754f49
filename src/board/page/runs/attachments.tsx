// The images and files that go with a new run: pasted, dropped or chosen.
import { FileIcon, Paperclip, X } from 'lucide-preact';
import type { TargetedClipboardEvent, TargetedDragEvent } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { LIMITS } from '../../../domain/limits.js';
import type { NewRun } from '../../protocol.js';
import { draftAt, setDraft, useDraft } from '../drafts.js';
import { sizeOf } from '../format.js';
import { Problem } from '../parts/states.js';

const DRAFT = 'new-run-files';
const THUMBNAIL_PX = 96;

interface Attached {
  id: string;
  name: string;
  content: Blob;
}

function whyNot(files: File[], kept: Attached[]): string | undefined {
  const large = files.find(({ size }) => size > LIMITS.attachmentBytes);
  if (large) {
    return `${large.name} is over ${sizeOf(LIMITS.attachmentBytes)}. Attach a smaller file.`;
  }
  if (files.length + kept.length > LIMITS.attachments) {
    return `A run may have ${LIMITS.attachments} attachments. Attach fewer.`;
  }
  const bytes = [...files, ...kept.map(({ content }) => content)].reduce(
    (sum, { size }) => sum + size,
    0,
  );
  return bytes > LIMITS.attachmentsBytes
    ? `The attachments may have ${sizeOf(LIMITS.attachmentsBytes)} together. Attach fewer.`
    : undefined;
}

function base64Of(content: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,?/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(content);
  });
}

/** They outlive the dialog, but are too large to outlive a reload. */
export function useAttachments() {
  const [all] = useDraft<Attached[]>(DRAFT, []);
  const [problem, setProblem] = useState<string>();
  const set = (next: Attached[]) => setDraft(DRAFT, next, false);

  async function add(files: File[]) {
    const refusal = whyNot(files, all);
    setProblem(refusal);
    for (const file of refusal ? [] : files) {
      try {
        // Read now: a screenshot's file may be gone by the time that the task is written.
        const content = new Blob([await file.arrayBuffer()]);
        set([
          ...(draftAt<Attached[]>(DRAFT) ?? []),
          { id: crypto.randomUUID(), name: file.name, content },
        ]);
      } catch {
        setProblem(`${file.name} cannot be read. If it is a folder, attach an archive of it.`);
      }
    }
  }
  function take(event: Event, given: DataTransfer | null) {
    if (!given?.files.length) return;
    event.preventDefault();
    void add([...given.files]);
  }
  return {
    all,
    problem,
    add,
    remove: (gone: Attached) => set(all.filter((each) => each !== gone)),
    clear: () => set([]),
    encoded: (): Promise<NewRun['attach']> =>
      Promise.all(
        all.map(async ({ name, content }) => ({ name, content: await base64Of(content) })),
      ),
    /** For the element that takes them. */
    listeners: {
      // A spreadsheet's cells come as text and as a picture, and the text is what was meant.
      onPaste: (event: TargetedClipboardEvent<HTMLElement>) =>
        event.clipboardData?.types.includes('text/html') &&
        event.clipboardData.getData('text/plain')
          ? undefined
          : take(event, event.clipboardData),
      onDrop: (event: TargetedDragEvent<HTMLElement>) => take(event, event.dataTransfer),
      onDragOver: (event: TargetedDragEvent<HTMLElement>) =>
        event.dataTransfer?.types.includes('Files') && event.preventDefault(),
    },
  };
}

/** On a canvas, because the page's policy lets it load no image but its own. */
function Thumbnail({ name, content }: Attached) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [isImage, setIsImage] = useState(true);
  useEffect(() => {
    createImageBitmap(content, { resizeHeight: THUMBNAIL_PX, resizeQuality: 'high' }).then(
      (image) => {
        Object.assign(canvas.current ?? {}, { width: image.width, height: image.height });
        canvas.current?.getContext('2d')?.drawImage(image, 0, 0);
      },
      () => setIsImage(false),
    );
  }, [content]);
  return isImage ? <canvas ref={canvas} role="img" aria-label={name} /> : <FileIcon />;
}

export function Attachments({ all, problem, add, remove }: ReturnType<typeof useAttachments>) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <div class="row attachments" role="group" aria-label="Attachments">
        {all.map((each) => (
          <span key={each.id} class="attachment">
            <Thumbnail {...each} />
            <span class="truncate">{each.name}</span>
            <small>{sizeOf(each.content.size)}</small>
            <button
              type="button"
              class="icon"
              aria-label={`Remove ${each.name}`}
              onClick={() => remove(each)}
            >
              <X />
            </button>
          </span>
        ))}
        <button type="button" class="link" onClick={() => picker.current?.click()}>
          <Paperclip /> Attach
        </button>
        {all.length === 0 && <small>or paste or drop an image</small>}
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            void add([...(currentTarget.files ?? [])]);
            currentTarget.value = '';
          }}
        />
      </div>
      <Problem text={problem} />
    </>
  );
}
