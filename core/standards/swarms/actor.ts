import { size } from "viem";
import { type Actor, bareActor } from "../../chain/actor.ts";
import type { Call, Calls } from "../../chain/call.ts";
import { FogaError } from "../../errors.ts";
import type { SwarmAccount } from "./contracts.ts";

/** Room for the account's own work on a call whose gas limit is fixed: its check, and the call's data in its event. */
const overheadOf = ({ data }: Call) => 100_000n + 30n * BigInt(size(data));

/** The call by which a representative has a swarm's account make this one. */
export function represented(account: SwarmAccount, call: Call): Call {
  const { to, value, data, gas } = call;
  if (to === undefined)
    throw new FogaError("A swarm account cannot deploy a contract.", { next: "Send it from a key." });
  return account.call("execute", [to, value, data], gas ? { gas: (gas * 64n) / 63n + overheadOf(call) } : {});
}

/**
 * A swarm, acting through its account at the word of a representative. Any flow can take it in place of a cell.
 *
 * The account wraps what a call returns, so a cell cannot hand one call's result to the next. A stage with such a
 * link is sent call by call, as a bare key would send it.
 *
 * @example
 * await runFlow("T5.swarm", submitWork(swarmActor(coordinator, account), world, work));
 */
export function swarmActor(representative: Actor, account: SwarmAccount): Actor {
  const allRepresented = (calls: Calls) =>
    Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, represented(account, call)]));

  const oneByOne = (scope: string) =>
    bareActor({
      address: account.address,
      async send([key = ""], call) {
        const name = key.slice(scope.length + 1);
        const [receipt] = (await representative.send(scope, { [name]: represented(account, call) })).receipts;
        if (receipt === undefined) throw new FogaError(`${key} left no receipt.`);
        return receipt;
      },
      simulate: (call) => representative.simulate({ call: represented(account, call) }),
    });

  const isLinked = (calls: Calls) => Object.values(calls).some(({ links }) => links.length > 0);

  return {
    address: account.address,
    send: async (scope, calls) =>
      isLinked(calls) ? oneByOne(scope).send(scope, calls) : representative.send(scope, allRepresented(calls)),
    simulate: async (calls) =>
      isLinked(calls) ? oneByOne("").simulate(calls) : representative.simulate(allRepresented(calls)),
  };
}
