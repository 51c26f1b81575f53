/** A failure that a person can act on: the message names the cause, and `next` says what to do about it. */
export class FogaError extends Error {
  override name = this.constructor.name;
  readonly next: string | undefined;

  constructor(cause: string, options: { next?: string; cause?: unknown } = {}) {
    super(cause, { cause: options.cause });
    this.next = options.next;
  }
}

/** What was thrown, in words. A library may throw anything. */
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
