import { realpath } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { type Address, getAddress } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { HOUR_MS } from "../../core/time.ts";
import { money, resolveMoney } from "../../node/assets.ts";
import { sees } from "../../node/caller.ts";
import { type Context, write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address } from "../../node/fields.ts";
import { Refusal } from "../../node/gate.ts";
import { holdsOf } from "../../node/governance/holds.ts";
import { type LeaseTerms, leasesOf, WITNESSES } from "../../node/governance/leases.ts";
import { contractName, sentence, showSpends } from "../../node/governance/summary.ts";
import { totalOf } from "../../node/governance/uses.ts";
import { recurring } from "../../node/recurring.ts";

/** The owner reads these inside a sentence, so none can hold a space, and with it a sentence of its own. */
const word = z
  .string()
  .trim()
  .regex(/^[\w.:/@+-]{1,256}$/, "must be up to 256 letters, digits and _.:/@+-");
const list = <Item extends z.ZodType>(item: Item) => z.array(item).max(64);

const input = z.strictObject({
  holder: word.optional().describe("Whom it is for, as in lease_list (default: you)"),
  capabilities: list(word.toLowerCase()).min(1).optional().describe("By name (default: all)"),
  contracts: list(word).optional().describe("By address or id in the world, tokens included (default: any)"),
  hosts: list(word.toLowerCase()).optional().describe("Host names (default: any)"),
  folders: list(z.string().trim().max(1024)).default([]).describe("Absolute paths that commands may work in"),
  commands: list(word).default([]).describe("Programs that may be run, such as git"),
  tools: list(word).default([]).describe("MCP tools that run without a hold, as server/tool"),
  calls: z.int().min(1).optional().describe("How many acts in all (default: any number)"),
  spend: list(money)
    .optional()
    .describe('The most in all, never held for its size, as ["0.5 ETH"] (default: large payments are held)'),
  hours: z.number().positive().max(87_600).default(24).describe("How long it lasts from its grant"),
  witness: z.enum(WITNESSES).default("none").describe("`human` holds every act, `rollback` what cannot be undone"),
});

export const leaseRequest = write({
  name: "lease_request",
  title: "Ask for a lease",
  description:
    "Asks the owner for a lease. It answers `held`, and the lease begins when the owner or the guardian approves. " +
    "For the capabilities that it names it takes your default lease's place for good. The budget still binds.",
  ercs: [],
  visibility: "caller",
  isGovernance: true,
  input,
  output: z.object({ leaseId: z.string(), holder: z.string(), expiresAt: z.string() }),
  jobIdOf: (asked, context) => recurring("lease_request")({ ...asked, by: context.caller.id }, context),

  async plan(asked, context) {
    const { hours } = asked;
    const terms = await termsOf(asked, context);
    const needsApproval = "Only the owner or the guardian grants a lease.";
    return {
      terms: { ...terms, expiresAt: Date.now() + Math.ceil(hours * HOUR_MS) },
      effects: { needsApproval, favours: terms.holder, says: inWords(terms, hours, context.cell) },
    };
  },

  async conclude(terms, { cell: { store }, jobId }) {
    const approval = await holdsOf(store).releasedAs(jobId);
    if (approval === undefined) throw new FogaError("Nobody approved this lease.");

    await leasesOf(store).grant({ ...terms, id: approval.id, kind: "granted", grantedBy: approval.signer });
    return { leaseId: approval.id, holder: terms.holder, expiresAt: new Date(terms.expiresAt).toISOString() };
  },

  preview: ({ holder, expiresAt }) => ({ leaseId: "", holder, expiresAt: new Date(expiresAt).toISOString() }),
});

async function termsOf(asked: z.output<typeof input>, { cell, caller, catalog }: Context): Promise<LeaseTerms> {
  const { holder: named = caller.id, capabilities, hosts, commands, tools, calls, witness } = asked;
  // A signer's id has its address in the checksum's case.
  const holder = named.replace(/(?<=^signer:)0x[0-9a-f]{40}$/i, (hex) => getAddress(hex.toLowerCase()));
  if (holder !== caller.id && !sees(caller, "operator")) {
    throw new Refusal("permission", "Only the operator asks for another's lease.");
  }
  const unknown = capabilities?.find((name) => (catalog.find(name)?.action ?? "read") === "read");
  if (unknown) throw new FogaError(`capabilities: ${unknown} is no act of this cell. A read needs no lease.`);

  const amounts = asked.spend && (await Promise.all(asked.spend.map((text) => resolveMoney(cell, text))));
  const spend = amounts && totalOf(amounts.map(({ asset, amount }) => ({ [asset.address]: amount })));
  const contracts = asked.contracts?.map((each) => contractAt(cell, each));
  const folders = await Promise.all(asked.folders.map(resolved));
  return { holder, capabilities, contracts, hosts, folders, commands, tools, calls, spend, witness };
}

function contractAt({ world }: Cell, named: string): Address {
  const found = address.safeParse(named).data ?? Object.entries(world.addresses).find(([id]) => id === named)?.[1];
  if (found) return found;
  throw new FogaError(`contracts: ${named} is neither an address nor an id in the world, such as 8414/TaskToken.`);
}

/** The owner must see where a link leads. */
async function resolved(folder: string): Promise<string> {
  if (!isAbsolute(folder)) throw new FogaError(`folders: ${JSON.stringify(folder)} is not an absolute path.`);
  return realpath(folder).catch(() => folder);
}

function inWords(terms: LeaseTerms, hours: number, cell: Cell): string {
  const { holder, capabilities, contracts, hosts, folders, commands, tools, calls, spend, witness } = terms;
  const among = (named: readonly string[] | undefined, any: string) => (named ? named.join(", ") || "none" : any);
  return [
    `For ${hours} hours, ${holder} may use ${among(capabilities, "every capability")}, ${calls ?? "any number of"} times.`,
    `Contracts: ${among(
      contracts?.map((each) => contractName(cell, each)),
      "any",
    )}.`,
    `Hosts: ${among(hosts, "any")}.`,
    `To spend without asking: ${among(spend && showSpends(cell, spend), "what is not large for the cell")}.`,
    ...sentence(
      "Folders:",
      folders.map((folder) => JSON.stringify(folder)),
    ),
    ...sentence("Programs:", commands),
    ...sentence("Tools:", tools),
    `Witness: ${witness}.`,
  ].join(" ");
}
