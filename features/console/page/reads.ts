import type { earningsReport } from "../../earnings/report.ts";
import type { cellStatus } from "../../identity/status.ts";
import { call, type Output } from "./node.ts";

/** A session sees what the operator sees, so no part is missing. */
export type Status = Required<Output<typeof cellStatus>>;
export type Earnings = Output<typeof earningsReport>;

export const readStatus = () => call<Status>("cell_status");
export const readEarnings = (input: object = { by: "all" }) => call<Earnings>("earnings_report", input);

export const isStopped = ({ safety }: Status) =>
  safety.restrictions.length > 0 || safety.bindings.some(({ state }) => state === "Suspended");
