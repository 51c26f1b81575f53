import { type Address, type LocalAccount, parseEther } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { CELL_SPECIFICATION } from "../../core/cell/covenant.ts";
import { cellAddress, planCell } from "../../core/cell/creation.ts";
import { bareActor } from "../../core/chain/actor.ts";
import { transfer } from "../../core/chain/call.ts";
import { birth } from "../../core/flows/birth.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { registerSpecification } from "../../core/flows/guarding.ts";
import { createSender } from "../../core/sender/sender.ts";
import { setIdentityField } from "../../node/config-file.ts";
import { type Endpoints, openHome } from "../../node/home.ts";
import { FEATURES } from "../index.ts";
import { type Identity, saveIdentity } from "./identity.ts";
import { profileOf } from "./profile.ts";
import { settingsOf } from "./settings.ts";

export type BirthOptions = {
  configPath: string;
  keys: { owner: LocalAccount };
  endpoints?: Endpoints;
  capital?: bigint;
  onStep?: (step: string) => void;
};

export type Born = Identity & { account: Address; sent: number };

/** Brings the cell of a file to life, with the owner's key alone. */
export async function bearCell({
  configPath,
  keys,
  endpoints,
  capital = parseEther("0.05"),
}: BirthOptions): Promise<Born> {
  const home = await openHome({ configPath, keys, endpoints, features: FEATURES });
  try {
    const { config, world, chain } = home;
    const { identity, policy } = config;
    const account = cellAddress(world.cell, identity.owner);
    const store = await home.storeOf(account);
    const sender = createSender({ chain, store: home.database.cell(`${account}:owner`) });
    const signer = sender.signer(keys.owner);
    const owner = bareActor(signer);

    const specification = await runFlow(
      "birth.specification",
      registerSpecification(owner, world.safety, CELL_SPECIFICATION),
    );
    const plan = planCell(world, { ...settingsOf(config), specification });
    const actors = { owner, cell: cellActor(signer, account) };
    const { agentId, recordId, unitId } = await runFlow(
      "birth",
      birth(actors, world, { plan, capital, profile: profileOf(config) }),
    );
    await owner.send("birth.gas", {
      operator: transfer(identity.operator, policy.budget.dailyGasWei),
      guardian: transfer(identity.guardian, parseEther("0.001")),
    });

    const born = { agentId, bindingId: plan.bindingId, recordId, unitId, specification };
    await saveIdentity(store, born);
    await setIdentityField(configPath, "account", account);
    return { account, ...born, sent: sender.tally.sent };
  } finally {
    await home.close();
  }
}
