// Files that the person gives a run's agents, and that are no part of its change.

/** In a spec. Its content is a blob of the repository, which the ref `attachments` keeps. */
export interface Attachment {
  name: string;
  mediaType: string;
  blob: string;
}

/** As an agent gets it. */
export interface AttachedFile extends Omit<Attachment, 'blob'> {
  path: string;
}

/** What the providers' models take as an image. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;
export type ImageType = (typeof IMAGE_TYPES)[number];

export function isImage<File extends { mediaType: string }>(
  file: File,
): file is File & { mediaType: ImageType } {
  return (IMAGE_TYPES as readonly string[]).includes(file.mediaType);
}
