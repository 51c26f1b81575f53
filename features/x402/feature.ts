import type { Catalog } from "../../node/catalog/catalog.ts";
import type { Mount } from "../../node/entrances/http/mount.ts";
import type { Feature } from "../../node/feature.ts";
import { inGroup } from "../../node/groups.ts";
import { paymentSource, paymentWatcher } from "./books.ts";
import { x402Buy } from "./buy.ts";
import { x402Collect } from "./collect.ts";
import { paymentMigrations } from "./payments.ts";
import { pathOf } from "./prices.ts";
import { x402Quote } from "./quote.ts";
import { x402Allow, x402Forbid } from "./signing.ts";

export const x402Feature: Feature = {
  capabilities: inGroup("x402", [x402Quote, x402Buy, x402Collect, x402Allow, x402Forbid]),
  watchers: [paymentWatcher],
  ledgerSources: [paymentSource],
  migrations: paymentMigrations,
};

/** Where the cell sells its skills. */
export const x402Mount = (catalog: Catalog): Mount => ({
  entrance: "http",
  path: pathOf(":skill"),
  handle: async (request, call) => (await import("./counter.ts")).answerAtCounter(catalog, request, call),
});
