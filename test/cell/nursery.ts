import { buildModule } from "@nomicfoundation/ignition-core";
import { parseEther } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { cellContracts } from "../../core/cell/contracts.ts";
import { CELL_SPECIFICATION } from "../../core/cell/covenant.ts";
import { planCell } from "../../core/cell/creation.ts";
import { resultOf } from "../../core/chain/call.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { registerSpecification } from "../../core/flows/guarding.ts";
import { identityContracts } from "../../core/standards/identity/contracts.ts";
import { livenessContracts } from "../../core/standards/liveness/contracts.ts";
import { safetyContracts } from "../../core/standards/safety/contracts.ts";
import Cell from "../../ignition/modules/Cell.ts";
import Identity from "../../ignition/modules/Identity.ts";
import Liveness from "../../ignition/modules/Liveness.ts";
import Safety from "../../ignition/modules/Safety.ts";
import { startChain } from "../support/chain.ts";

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

  function handle(plan, inWorld = world) {
    return {
      ...plan,
      account: inWorld.cell.account(plan.address),
      byOwner: cellActor(owner, plan.address),
      byOperator: cellActor(operator, plan.address),
    };
  }

  async function bear(changes = {}, creation = { calls: identityCalls() }, inWorld = world) {
    const plan = planCell(inWorld, { ...settings, ...changes });
    const landed = await owner.do(plan.create({ capital: CAPITAL, ...creation }));
    return { ...handle(plan, inWorld), landed };
  }

  const keys = { publisher, owner, operator, guardian, recovery, stranger, heir };
  return { chain, world, settings, ...keys, identityCalls, handle, bear };
}
