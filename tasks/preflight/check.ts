import type { LocalAccount } from "viem";
import type { Cell } from "../../node/cell.ts";

export const VERDICTS = ["Pass", "Warn", "Fail", "NotTested"] as const;

export type Finding = { verdict: (typeof VERDICTS)[number]; detail: string };
export type Row = { area: string; check: string } & Finding;

/** How the node would be started, and what the preflight may try. */
export type Circumstances = {
  env: Record<string, string | undefined>;
  operatorKey(): Promise<LocalAccount | undefined>;
  mayRunSkills: boolean;
  mayFetch: boolean;
};

/** A `FogaError` that it throws is a Fail. */
export type Check = (cell: Cell, circumstances: Circumstances) => Promise<Finding>;

/** The checks of one area, by name. */
export type Checks = Record<string, Check>;

export const pass = (detail: string): Finding => ({ verdict: "Pass", detail });
export const warn = (detail: string): Finding => ({ verdict: "Warn", detail });
export const fail = (detail: string): Finding => ({ verdict: "Fail", detail });
export const notTested = (detail: string): Finding => ({ verdict: "NotTested", detail });
