import { FogaError } from "../../core/errors.ts";

type RejectionStatus = 400 | 401 | 403 | 404 | 405 | 409 | 413 | 415 | 429 | 503;

/** A request that ends at the entrance, before the catalog hears of it. Its message goes to the caller. */
export class Rejection extends FogaError {
  readonly status: RejectionStatus;
  readonly headers: Record<string, string>;

  constructor(status: RejectionStatus, reason: string, headers: Record<string, string> = {}) {
    super(reason);
    this.status = status;
    this.headers = headers;
  }
}

export const badCredential = (reason: string) =>
  new Rejection(401, reason, { "www-authenticate": 'Bearer realm="foga", FOGA-EIP712 realm="foga"' });
