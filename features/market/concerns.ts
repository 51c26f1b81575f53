import type { Asked } from "../../node/watchers/concerns.ts";
import { REPRESENTED } from "./queries.ts";
import { marketOf } from "./tables.ts";

// What the market's index holds of a cell, for watchers' `concerns`.

const pending = ({ db }: Asked) => marketOf(db).selectFrom("tender_submissions").where("status", "=", "Pending");

export const pendingWork = (asked: Asked) => pending(asked).where("fulfiller", "=", asked.cell);

export const credits = ({ db, cell }: Asked) => marketOf(db).selectFrom("tender_credits").where("account", "=", cell);

export const stakes = ({ db, cell }: Asked) => marketOf(db).selectFrom("tender_funders").where("account", "=", cell);

export const pendingPurchases = (asked: Asked) =>
  pending(asked).where("token_id", "in", stakes(asked).select("token_id"));

/** It has a row once the cell has handed in work in another's name. */
export const representations = ({ db, cell }: Asked) =>
  db.selectFrom("facts").where("cell", "=", cell).where("name", "=", REPRESENTED);
