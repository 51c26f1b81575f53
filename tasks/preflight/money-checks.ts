import { isAddressEqual } from "viem";
import { inEther } from "../../core/amounts.ts";
import { ETHER } from "../../core/cell/caps.ts";
import { operatorFloor } from "../../features/budget/gate.ts";
import { refuseOtherKeys } from "../../node/keys/sources.ts";
import { missingKey } from "../wallet/keys.ts";
import { type Checks, fail, pass, warn } from "./check.ts";

export const budgetChecks: Checks = {
  async caps({ config }) {
    const { dailyValueWei, perOperationValueWei, dailyGasWei, maxConcurrentCommitments } = config.policy.budget;
    const [daily, each, gas] = [dailyValueWei, perOperationValueWei, dailyGasWei].map(inEther);
    if (dailyGasWei === 0n) return fail("dailyGasWei is 0, so the node can take no work.");
    if (perOperationValueWei > dailyValueWei)
      return fail(`One operation may send ${each}, more than a day's ${daily}.`);
    if (maxConcurrentCommitments === 0) return warn("maxConcurrentCommitments is 0, so the node takes no tender.");
    return pass(`${daily} a day, ${each} at once, and ${gas} a day for gas.`);
  },

  async capital({ world, address }) {
    const balance = await world.reader.balance(address);
    if (balance > 0n) return pass(`The account holds ${inEther(balance)}.`);
    return warn(`The account is empty, so it cannot fund a tender or its operator's gas. Send ether to ${address}.`);
  },

  async "on-chain cap"({ account, config }) {
    const [cap, spent] = await account.read("budgetOf", [ETHER]);
    const { dailyValueWei } = config.policy.budget;
    const state = `The account lets the operator send ${inEther(cap)} a day, and it has sent ${inEther(spent)} today.`;
    if (cap === dailyValueWei) return pass(state);
    const remedy = "`foga cell operator_rotate --daily-value-cap-wei` changes it";
    return warn(`${state} The policy says ${inEther(dailyValueWei)}: ${remedy}.`);
  },
};

export const keyChecks: Checks = {
  async operator({ config: { identity } }, { operatorKey }) {
    const key = await operatorKey();
    if (key === undefined) throw missingKey("operator");
    if (isAddressEqual(key.address, identity.operator)) return pass(`The key of ${key.address} is at hand.`);
    return fail(`The key at hand is that of ${key.address}, but the operator is ${identity.operator}.`);
  },

  async alone(_, { env }) {
    refuseOtherKeys(env);
    return pass("The environment has no other role's key.");
  },

  async funded({ config, world }) {
    const { operator } = config.identity;
    const [balance, floor] = [await world.reader.balance(operator), operatorFloor(config)];
    if (balance >= floor) return pass(`The operator holds ${inEther(balance)}.`);
    return fail(
      `The operator holds ${inEther(balance)}, and takes no tender below ${inEther(floor)}. Fund ${operator}.`,
    );
  },
};
