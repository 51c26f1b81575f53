import { FogaError } from "../../core/errors.ts";

/** Another write came first. Nothing of this one was kept. */
export class StaleVersion extends FogaError {
  readonly version: number;

  constructor(basedOn: number, version: number) {
    super(`The write is based on version ${basedOn}, but the space is at version ${version}.`, {
      next: `See what has changed, then write again based on ${version}.`,
    });
    this.version = version;
  }
}
