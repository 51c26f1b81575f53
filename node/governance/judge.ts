import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { type Json, stringify } from "../../core/formats/json.ts";
import { configuredServer } from "../../core/mcp/config.ts";
import type { Context } from "../capability.ts";
import type { Cell } from "../cell.ts";
import type { CellConfig } from "../config.ts";
import { describeFailure } from "../failures.ts";
import { forNow, type Gate, holdFor, type Proposal } from "../gate.ts";
import { holderOf } from "./leases.ts";
import { postToOwners } from "./post.ts";
import { summaryOf } from "./summary.ts";

type Judge = NonNullable<CellConfig["governance"]["judge"]>;

const MAX_REASON_LENGTH = 500;

const ruling = z.object({
  verdict: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["seal", "hold", "void"])),
  reason: z.string().nullish(),
});

/** The outside judge, where the cell has one. It is asked last, and only about what would really be done. */
export const judgeGate: Gate = {
  name: "judge",
  async check(proposal, context) {
    const { config, log } = context.cell;
    const { judge } = config.governance;
    if (judge === undefined || !proposal.isAct || proposal.lease.kind === "standing") return undefined;

    const answer = await ask(judge, caseOf(proposal, context), context.cell).catch((error: unknown) => {
      log.warn(describeFailure(error), "The outside judge gave no verdict");
    });
    if (answer === undefined) return forNow("The outside judge gave no verdict, so nothing is done. Try again later.");

    const why = answer.reason ? `: ${JSON.stringify(answer.reason.slice(0, MAX_REASON_LENGTH))}` : "";
    if (answer.verdict === "void") return `The outside judge voids it${why}.`;
    return answer.verdict === "hold" ? holdFor(`The outside judge holds it${why}.`) : undefined;
  },
};

/** Whoever reads an unrevealed answer can take its reward, so such an act goes without its input and its calls' data. */
function caseOf(proposal: Proposal, context: Context): Record<string, Json> {
  const { capability, input, effects, spends, calls, lease, isIrreversible } = proposal;
  const { hosts, folders, commands, tools, hasSecret } = effects;
  const { cell, caller } = context;
  return JSON.parse(
    stringify({
      schema: "foga.case/1",
      chainId: cell.chain.id,
      cell: cell.address,
      caller: holderOf(caller),
      lease: lease.id,
      capability: capability.name,
      summary: summaryOf(proposal, context),
      input: hasSecret ? null : input,
      calls: Object.values(calls).map(({ to, value, data }) => ({ to, value, data: hasSecret ? null : data })),
      effects: { spends, hosts, folders, commands, tools, isIrreversible },
    }),
  );
}

async function ask(judge: Judge, matter: Record<string, Json>, cell: Cell) {
  const timeoutMs = judge.timeoutSeconds * 1000;
  if ("url" in judge) return ruling.parse(JSON.parse(await postToOwners(cell, judge.url, matter, timeoutMs)));

  const server = await configuredServer(cell.config.mcpServers, judge.server, cell.env);
  const { connectMcp } = await import("../../core/mcp/client.ts");
  const session = await connectMcp(server, { timeoutMs });
  const { isError, text, structured } = await session.call(judge.tool, matter).finally(session.close);
  if (isError) throw new FogaError(`Its tool failed: ${text.slice(0, MAX_REASON_LENGTH)}`);
  return ruling.parse(structured ?? JSON.parse(text));
}
