import type { Feature } from "../../node/feature.ts";
import { creditWithdraw, tenderSettle } from "./collect.ts";
import { policyGate, verifierGate } from "./gates.ts";
import { tenderFund, tenderMint } from "./post.ts";
import { tenderRelease } from "./release.ts";
import { settlementWatcher } from "./settlement.ts";
import { tenderPrecheck, tenderSubmit } from "./take.ts";

export const tendersFeature: Feature = {
  capabilities: [tenderPrecheck, tenderSubmit, tenderSettle, tenderRelease, creditWithdraw, tenderMint, tenderFund],
  gates: [policyGate, verifierGate],
  watchers: [settlementWatcher],
};
