import { buildModule } from "@nomicfoundation/ignition-core";
import { parseEther } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { cellContracts } from "../../core/cell/contracts.ts";
import { CELL_SPECIFICATION } from "../../core/cell/covenant.ts";
import { planCell } from "../../core/cell/creation.ts";
import { Permit, permit } from "../../core/cell/permissions.ts";
import { resultOf } from "../../core/chain/call.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { adoptBinding, registerSpecification, resumeBinding, suspendBinding } from "../../core/flows/guarding.ts";
import { identityContracts } from "../../core/standards/identity/contracts.ts";
import { livenessContracts } from "../../core/standards/liveness/contracts.ts";
import { safetyContracts } from "../../core/standards/safety/contracts.ts";
import Cell from "../../ignition/modules/Cell.ts";
import Identity from "../../ignition/modules/Identity.ts";
import Liveness from "../../ignition/modules/Liveness.ts";
import Safety from "../../ignition/modules/Safety.ts";
import { startChain } from "../support/chain.ts";

export const DAY = 86_400n;
export const CAPITAL = parseEther("1");
export const DAILY_CAP = parseEther("0.01");
export const GAS_CAP = parseEther("0.002");

const Nursery = buildModule("Nursery", (m) => ({
  ...m.useModule(Identity),
  ...m.useModule(Liveness),
  ...m.useModule(Safety),
  ...m.useModule(Cell),
}));

/** The least of a world in which a cell can live, and the keys around it. */
export async function startNursery() {
  const chain = await startChain();
  const [publisher, owner, operator, guardian, recovery, stranger, heir] = chain.wallets;
  const locate = await chain.deployModule(Nursery);
  const world = {
    chainId: chain.reader.chainId,
    addresses: Object.fromEntries(Object.keys(Nursery.results).map((id) => [id, locate(id, []).address])),
    identity: identityContracts(locate),
    liveness: livenessContracts(locate),
    safety: safetyContracts(locate),
    cell: cellContracts(locate),
  };
  const specification = await runFlow("", registerSpecification(publisher.actor, world.safety, CELL_SPECIFICATION));

  const settings = {
    owner: owner.address,
    operator: operator.address,
    guardian: guardian.address,
    recovery: recovery.address,
    dailyEtherCap: DAILY_CAP,
    dailyGasCap: GAS_CAP,
    groups: ["identity"],
    specification,
  };

  /** Registers an agent and binds the caller to it, in one batch. */
  function identityCalls(identity = world.identity.registry, liveness = world.liveness.registry) {
    const register = identity.call("register", []);
    const agentId = resultOf(register, "uint", (landed) => identity.event("Registered", landed).agentId);
    return { register, bind: liveness.call("bind", [identity.address, agentId]) };
  }

  const shop = await chain.deployMock("Shop");

  /** A cell with its capital, its identity and the shop's functions open, and shorthands for the keys around it. */
  async function bear(changes = {}, creation = { calls: identityCalls() }, inWorld = world) {
    const plan = planCell(inWorld, { ...settings, ...changes });
    const landed = await owner.do(plan.create({ capital: CAPITAL, ...creation }));
    const account = inWorld.cell.account(plan.address);
    const admin = (name, ...args) => owner.do(account.call(name, args));
    const asCell = (key) => (calls) => cellActor(key, plan.address).send("", calls);

    const atShop = [
      ...permit(shop, ["buy", "commit", "unwind", "note", "refuse", "collect", "relay"], Permit.open),
      ...permit(shop, ["commit"], Permit.commitment),
      ...permit(shop, ["unwind"], Permit.derisk),
    ];
    await admin("setPermissions", atShop, true);

    return {
      ...plan,
      landed,
      account,
      admin,
      asCell,
      byOwner: asCell(owner),
      byOperator: asCell(operator),
      suspend: (restrictions, bindingId = plan.bindingId, by = guardian) =>
        runFlow("", suspendBinding(by.actor, inWorld.safety, { bindingId, restrictions })),
      resume: (bindingId = plan.bindingId) => runFlow("", resumeBinding(guardian.actor, inWorld.safety, { bindingId })),
      adopt: (terms, clauseIndex) =>
        runFlow("", adoptBinding(owner.actor, account, { ...plan.binding, ...terms }, clauseIndex)),
    };
  }

  const keys = { publisher, owner, operator, guardian, recovery, stranger, heir };
  return { chain, world, settings, shop, ...keys, identityCalls, bear };
}
