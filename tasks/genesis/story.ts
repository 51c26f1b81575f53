import type { Scene } from "./scene.ts";

/** Raised whenever a scene sends other calls than before, since a store of the old story could not resume. */
export const STORY_VERSION = "1";

export const STORY: readonly Scene[] = [];
