import type { Address } from "viem";
import type { TaskDocument } from "../../core/standards/tenders/task-document.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import type { Cell } from "../../node/cell.ts";

declare module "../../node/feature.ts" {
  interface Feature {
    judgings?: readonly Judging[];
  }
}

/**
 * What a look at a submission found. `unproven` work has failed so far, but may pass at another try. `undecided` work
 * has arrived whole, and is for people to judge.
 */
export const VERDICTS = ["pass", "fail", "unproven", "undecided"] as const;

export type Finding = { verdict: (typeof VERDICTS)[number]; reason: string };

/** An answer that is known to be its fulfiller's, and the task that the token commits to. Both are strangers' words. */
export type HandedIn = { task: TaskDocument; answer: string; fulfiller: Address };

/** A way of judging. A feature adds one under `judgings`, and a task names it as its `acceptance.profile`. */
export type Judging = {
  profile: string;
  /** Whether a worker can get the verdict for itself, and so asks before it pays gas to submit. */
  isOpenToWorkers?: boolean;
  /** Why a pass proves too little for this cell, and is left for its person to accept. */
  doubtOf?(cell: Cell): string | undefined;
  /** It throws only for trouble of the judge's own, and is then asked again. */
  judge(work: HandedIn, cell: Cell): Promise<Finding>;
};

export const judgingOf = ({ features }: Catalog, { acceptance }: TaskDocument): Judging | undefined =>
  features.flatMap(({ judgings = [] }) => judgings).find(({ profile }) => profile === acceptance.profile);

/** The cell's account and its three keys. Nobody accepts their own work. */
export function isOwn({ address, config }: Cell, account: Address): boolean {
  const { owner, operator, guardian } = config.identity;
  return [address, owner, operator, guardian].includes(account);
}
