import type { Child } from "./dom.ts";

/** Something that waits for a person. Without an action of its own it leads to its panel. */
export type Need = {
  title: string;
  detail: string;
  tone: "bad" | "warn" | "quiet";
  action?: { label: string; key: string; run(): unknown };
};

/** One view of the console. `load` and `needs` run every few seconds, and `render` when what was loaded has changed. */
export type Panel<Data = unknown> = {
  id: string;
  title: string;
  load(): Promise<Data>;
  render(data: Data): Child;
  /** Shown first on the overview, and counted beside the panel's name. */
  needs?(): Promise<Need[]>;
};

export const panel = <Data>(definition: Panel<Data>): Panel => definition;
