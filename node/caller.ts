export const LEVELS = ["read", "build", "act", "admin"] as const;
export const VISIBILITIES = ["public", "caller", "operator"] as const;

export type Level = (typeof LEVELS)[number];
export type Visibility = (typeof VISIBILITIES)[number];

/** Who is asking. An entrance makes this from a request; only the catalog draws conclusions from it. */
export type Caller = {
  id: string;
  entrance: "cli" | "http" | "mcp" | "a2a" | "watcher" | "runner";
  /** Which of the watchers. */
  watcher?: string;
  level: Level;
  visibility: Visibility;
  /** Nobody vouches for this caller, so what it leaves in the store is bounded and expires. */
  isAnonymous?: boolean;
};

export const reaches = (caller: Caller, level: Level) => LEVELS.indexOf(caller.level) >= LEVELS.indexOf(level);

export const sees = (caller: Caller, visibility: Visibility) =>
  VISIBILITIES.indexOf(caller.visibility) >= VISIBILITIES.indexOf(visibility);

/** Whether a record that `owner` made is this caller's to see. */
export const seesRecordOf = (caller: Caller, owner: string | undefined) =>
  sees(caller, "operator") || (sees(caller, "caller") && caller.id === owner);
