import { resolve } from "node:path";
import type { Address } from "viem";
import { ETHER } from "../../core/cell/caps.ts";
import { planCell } from "../../core/cell/creation.ts";
import type { Actor } from "../../core/chain/actor.ts";
import { FogaError } from "../../core/errors.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { giveSkill, handOver, retire, settleIn, takeOver } from "../../core/flows/succession.ts";
import { recordIdOf } from "../../core/standards/discovery/anchors.ts";
import { commitDescriptor } from "../../core/standards/discovery/records.ts";
import { type CellStore, openStore } from "../../core/store/store.ts";
import { type Home, type OpenOptions, withHome } from "../../node/home.ts";
import { bornAccount } from "../../node/open.ts";
import { migrationsOf, tenancyOf } from "../../node/tables.ts";
import { FEATURES } from "../index.ts";
import { heldSkills, saveHeld } from "../skills/held.ts";
import { tenderAffairs, tokenAt } from "./estate.ts";
import { endow } from "./founding.ts";
import { type Identity, identityOf, saveIdentity } from "./identity.ts";
import { type MigrationRequest, type MigrationTerms, planMigration } from "./migration-terms.ts";
import { placeOf, writeSuccessorFile } from "./new-cell.ts";
import { publishSpecification } from "./specification.ts";
import { type OwnerOptions, type Undertaking, undertake } from "./undertaking.ts";

type MigrationOptions = Pick<OpenOptions, "configPath" | "endpoints"> &
  OwnerOptions &
  MigrationRequest & {
    /** Whether the old account's ether goes to the owner. It does, unless this is false. */
    sweep?: boolean;
  };

/** What the old cell's store says of the move, as the fact `succession`. */
type Succession = Identity & {
  predecessor: Address;
  account: Address;
  configPath: string;
  sweptWei: bigint;
  skills: bigint[];
  tokens: { token: Address; amount: bigint }[];
};

/** A migration under way: the old cell and its heir, both driven by the owner. */
type Move = { work: Undertaking; scope: string; terms: MigrationTerms; old: Actor; heir: Actor };

/**
 * Moves a cell's agent, skills and tokens to a new account, and retires the old one. It is refused before its first
 * transaction if it cannot finish, goes on where it was interrupted, and sends nothing when repeated.
 */
export function migrateCell(options: MigrationOptions): Promise<Succession & { sent: number }> {
  const request = { ...options, to: resolve(options.to) };
  return withHome({ ...options, features: FEATURES }, async (home) => {
    const predecessor = await bornAccount(home);
    const store = await home.storeOf(predecessor);
    const work = undertake(home, "migration", options);
    const { terms, scope } = await work.terms(() => planMigration(work, store, predecessor, request));
    assertSameRequest(terms, request);

    const done = await store.facts.get<Succession>("succession");
    if (done) return { ...done, sent: 0 };

    const account = planCell(home.world, terms.founding.settings).address;
    const move = { work, scope, terms, old: work.cellAt(predecessor), heir: work.cellAt(account) };
    const bindingId = await createHeir(move);
    await collect(move, (await identityOf(store)).bornAt);
    const sweptWei = options.sweep === false ? 0n : await sweep(move);
    const { recordId, unitId } = await passIdentity(move);
    await passSkills(move);
    const tokens = await passTokens(move);
    await endow(work, scope, account, terms.founding);

    const { agentId, founding } = terms;
    const { specification } = founding.settings;
    const identity = { agentId, bindingId, recordId, unitId, specification, bornAt: await work.createdIn(scope) };
    await furnish(home, store, move, identity);

    const skills = terms.skills.map(({ tokenId }) => tokenId);
    const succession = { predecessor, account, configPath: terms.to, ...identity, sweptWei, skills, tokens };
    await store.journal.append("migrated", { successor: account });
    await store.facts.set("succession", succession);
    return { ...succession, sent: work.tally.sent };
  });
}

function assertSameRequest({ to, founding: { settings } }: MigrationTerms, request: MigrationRequest): void {
  if (request.to === to && (request.operator ?? settings.operator) === settings.operator) return;
  throw new FogaError(`This cell's migration has begun, to ${to} and with the operator ${settings.operator}.`, {
    next: "Give those to finish it. To move again, migrate the successor.",
  });
}

async function createHeir({ work, scope, terms: { founding } }: Move) {
  const plan = planCell(work.home.world, founding.settings);
  await publishSpecification(work, founding.settings.specification);
  work.onStep(`Creating the successor ${plan.address}`);
  await work.owner.send(scope, { create: plan.create({ capital: founding.capital }) });
  return plan.bindingId;
}

/** An amount is read when its turn comes, since earlier steps add to it, and stands from then on. */
function amountOnce({ work, scope }: Move, name: string, read: () => Promise<bigint>): Promise<bigint> {
  return work.ledger.facts.remember(`${scope}.${name}`, read);
}

/** Brings in what is owed to the old cell, so that it moves with the rest. */
async function collect(move: Move, fromBlock: bigint): Promise<void> {
  const { work, scope, old } = move;
  const { world } = work.home;
  // Asked afresh, because anyone may withdraw a credit or release a submission while a migration is interrupted.
  for (const { tokenId, calls } of (await tenderAffairs({ world, cell: old, fromBlock })).claims) {
    work.onStep(`Collecting from tender ${tokenId}`);
    await old.send(`${scope}.tender.${tokenId}.${Object.keys(calls).join("+")}`, calls);
  }

  if (!("8471/ADRFServiceEscrow" in world.addresses)) return;
  const { escrow } = world.disputes;
  const balance = await amountOnce(move, "escrow", () => escrow.read("balanceOf", [old.address]));
  if (balance === 0n) return;
  work.onStep("Withdrawing from the service escrow");
  await old.send(scope, { escrow: escrow.call("withdrawBalance", [balance]) });
}

async function sweep(move: Move): Promise<bigint> {
  const { work, scope, old } = move;
  const { world } = work.home;
  const balance = await amountOnce(move, "sweep", () => world.reader.balance(old.address));
  if (balance === 0n) return 0n;
  work.onStep("Sweeping the old account's ether to the owner");
  await work.owner.send(scope, { sweep: world.cell.account(old.address).call("sweep", [ETHER, balance]) });
  return balance;
}

async function passIdentity({ work, scope, terms: { agentId, founding }, old, heir }: Move) {
  const { world } = work.home;
  // Skills follow one by one, since any number of them must fit.
  const estate = { agentId, skills: [] };
  work.onStep(`Handing agent ${agentId} over, and retiring the old account`);
  await runFlow(scope, handOver(old, world, estate, heir.address));
  const { boundAt } = await runFlow(scope, takeOver(heir, world, estate));
  await runFlow(scope, retire(old, world, heir.address));

  work.onStep("Publishing the successor's documents");
  return runFlow(scope, settleIn(heir, world, estate, { profile: founding.profile, boundAt }));
}

async function passSkills({ work, scope, terms, old, heir }: Move): Promise<void> {
  const { world } = work.home;
  for (const { descriptor, ...rights } of terms.skills) {
    const { tokenId } = rights;
    work.onStep(`Moving skill ${tokenId}`);
    await old.send(scope, giveSkill(old, world, rights, heir.address));
    if (descriptor === undefined) continue;

    const recordId = recordIdOf(world.chainId, { target: world.skills.token.address, id: tokenId });
    await heir.send(scope, { [`skill.${tokenId}.adopt`]: commitDescriptor(world.discovery, recordId, descriptor) });
  }
}

async function passTokens(move: Move): Promise<Succession["tokens"]> {
  const { work, scope, terms, old, heir } = move;
  const moved = [];
  for (const address of terms.tokens) {
    const token = tokenAt(work.home.world, address);
    const amount = await amountOnce(move, address, () => token.read("balanceOf", [old.address]));
    if (amount === 0n) continue;
    work.onStep(`Moving the token ${address}`);
    const landed = await old.send(scope, { [address]: token.call("transfer", [heir.address, amount]) });
    // Some tokens refuse by answering false.
    if (token.events("Transfer", landed).length > 0) moved.push({ token: address, amount });
  }
  return moved;
}

/** Gives the successor its file, and a store that knows its ids and its skills and nothing of the old cell's past. */
async function furnish(home: Home, oldStore: CellStore, { terms, heir }: Move, identity: Identity): Promise<void> {
  const location = home.config.sharesStore ? home.config.store : placeOf(terms.to).store;
  const database = await openStore(location, migrationsOf(FEATURES));
  try {
    await database.bind({ ...home.origin, ...tenancyOf(home.config, heir.address) });
    const store = database.cell(heir.address);
    await saveIdentity(store, identity);
    for (const held of await heldSkills(oldStore)) {
      if (terms.skills.some(({ tokenId }) => tokenId === held.tokenId)) await saveHeld(store, held);
    }
  } finally {
    await database.close();
  }
  await writeSuccessorFile(home, terms.to, { account: heir.address, operator: terms.founding.settings.operator });
}
