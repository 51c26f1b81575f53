import type { Address } from "viem";
import { planCell } from "../../core/cell/creation.ts";
import { safetyOf } from "../../core/cell/status.ts";
import type { Actor } from "../../core/chain/actor.ts";
import type { Calls } from "../../core/chain/call.ts";
import { refuseWellKnownKey } from "../../core/chain/keys.ts";
import { Revert } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { giveSkill, handOver, retire } from "../../core/flows/succession.ts";
import { readAnchor } from "../../core/standards/liveness/anchor.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { World } from "../../core/world/world.ts";
import type { Home } from "../../node/home.ts";
import { type Claim, knownTokens, type OwnedSkill, ownedSkills, tenderAffairs, tokenAt } from "./estate.ts";
import { type Founding, planFounding } from "./founding.ts";
import { requireFunds } from "./funds.ts";
import { identityOf } from "./identity.ts";
import { claimPlace } from "./new-cell.ts";
import type { Undertaking } from "./undertaking.ts";

export type MigrationRequest = {
  /** Where the successor's file goes. */
  to: string;
  /** The successor's operator, if it is to be another. */
  operator?: Address;
  capital?: bigint;
  /** ERC-20s to move, beside those that the cell has dealt in or its file names. */
  tokens?: readonly Address[];
};

export type MigrationTerms = {
  to: string;
  founding: Founding;
  agentId: bigint;
  skills: OwnedSkill[];
  tokens: Address[];
};

/** Finds all that must move, and refuses a migration that could not finish. It sends nothing. */
export async function planMigration(
  work: Undertaking,
  store: CellStore,
  account: Address,
  request: MigrationRequest,
): Promise<MigrationTerms> {
  const { world, chain, config } = work.home;
  const { to, operator = config.identity.operator, capital } = request;
  if (!chain.isDevelopment) refuseWellKnownKey(operator, "The new operator's key");

  const { agentId, bornAt } = await identityOf(store);
  const cell = work.cellAt(account);
  await assertFree(world, store, account, agentId);
  await assertGuardian(work.home, account);

  work.onStep("Looking for what the cell holds and is owed");
  const survey = { world, cell, fromBlock: bornAt };
  const { open, claims, assets } = await tenderAffairs(survey);
  if (open.length > 0) {
    throw new FogaError(`The cell has open tenders: ${open.join(", ")}.`, {
      next: "Let its node run until they are settled or past their deadlines. Then stop it, and migrate.",
    });
  }
  const skills = await ownedSkills(survey);
  // A sale by the call leaves neither a tender nor a cap, so only the file tells of its token.
  const named = Object.values(config.policy.tokens).map(({ address }) => address);
  const tokens = await knownTokens(survey, [...assets, ...named, ...(request.tokens ?? [])]);
  const founding = await planFounding(work.home, { ...config, identity: { ...config.identity, operator } }, capital);

  const terms = { to, founding, agentId, skills, tokens };
  await rehearse(world, cell, terms, claims);
  await requireFunds(work, founding, 1 + skills.length + Math.ceil((claims.length + tokens.length) / 2));
  await claimPlace(to);
  return terms;
}

async function assertFree(world: World, store: CellStore, account: Address, agentId: bigint): Promise<void> {
  const [{ state, successor }, { verdict, reasons }, holder, jobs] = await Promise.all([
    readAnchor(world.liveness.registry, account),
    safetyOf(world.cell.account(account)),
    world.identity.registry.read("ownerOf", [agentId]),
    store.jobs.open(),
  ]);
  if (state === "RETIRED") {
    throw new FogaError(`The cell is already retired, and its successor is ${successor ?? "nobody"}.`, {
      next: "Name a living cell's file with --cell.",
    });
  }
  if (verdict !== "Satisfied") {
    throw new FogaError(`The cell's safety verdict is ${verdict} (${reasons.join(", ")}), so nothing can leave it.`, {
      next: "Have the guardian resume it with `foga cell guardian_resume`, or present a valid binding.",
    });
  }
  if (holder !== account) {
    throw new FogaError(`The cell's agent, ${agentId}, belongs to ${holder}.`, { next: "Have it transferred back." });
  }
  if (jobs.length > 0) {
    throw new FogaError(`The cell has unfinished jobs: ${jobs.map(({ id }) => id).join(", ")}.`, {
      next: "Finish them with `foga node tick`, and stop the node.",
    });
  }
}

/** The successor takes its guardian from the file, which must not bring back one that was replaced. */
async function assertGuardian({ world, config, configPath }: Home, account: Address): Promise<void> {
  const guardian = await world.cell.account(account).read("guardian");
  if (guardian === config.identity.guardian) return;
  throw new FogaError(`The account's guardian is ${guardian}, but ${configPath} names ${config.identity.guardian}.`, {
    next: "Put the account's in identity.guardian.",
  });
}

/** Tries each of the old cell's steps against the chain as it is. */
async function rehearse(world: World, cell: Actor, terms: MigrationTerms, claims: Claim[]): Promise<void> {
  const { founding, agentId, skills, tokens } = terms;
  const heir = planCell(world, founding.settings).address;

  async function attempt(step: string, calls: () => Calls | Promise<Calls>) {
    try {
      await cell.simulate(await calls());
    } catch (error) {
      if (!(error instanceof Revert)) throw error;
      throw new FogaError(`The migration would fail at ${step}: ${error.message}`, {
        next: "Nothing was sent. Remove the cause, then run this again.",
      });
    }
  }

  for (const { tokenId, calls } of claims) await attempt(`what tender ${tokenId} owes`, () => calls);
  await attempt("the agent", () => firstCalls(handOver(cell, world, { agentId, skills: [] }, heir)));
  await attempt("the retirement", () => firstCalls(retire(cell, world, heir)));
  for (const skill of skills) await attempt(`skill ${skill.tokenId}`, () => giveSkill(cell, world, skill, heir));
  for (const token of tokens.map((address) => tokenAt(world, address))) {
    await attempt(`the token ${token.address}`, async () => ({
      transfer: token.call("transfer", [heir, await token.read("balanceOf", [cell.address])]),
    }));
  }
}

const firstCalls = (flow: Flow<void>): Calls => flow.next().value?.calls ?? {};
