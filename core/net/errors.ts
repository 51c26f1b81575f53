import { FogaError } from "../errors.ts";

/** A request that was refused, or that failed. It names a host at most, since the rest of a URL may hold a key. */
export class FetchFailed extends FogaError {
  /** The same request may succeed later. */
  readonly isPassing: boolean;

  constructor(message: string, options: { isPassing: boolean; next?: string; cause?: unknown }) {
    super(message, options);
    this.isPassing = options.isPassing;
  }
}
