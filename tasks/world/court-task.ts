import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { type Address, createWalletClient, custom, type EIP1193Provider, publicActions } from "viem";
import { bareActor } from "../../core/chain/actor.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { bindEscrow } from "../../core/flows/service-call.ts";
import { servicePolicyFor } from "../../core/standards/disputes/timetable.ts";
import { connectWorld } from "../../core/world/world.ts";
import { readCourt } from "../../features/services/court.ts";
import { hash } from "../../node/fields.ts";
import { PROGRAM } from "../invocation.ts";
import { command } from "../terminal.ts";
import { connectDeployer } from "./deployer.ts";
import { findWorld } from "./provide.ts";

type Arguments = { council: string; filingSeconds: number; world?: string; json: boolean };

export default function courtTask(args: Arguments, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const { data: councilPolicyId } = hash.safeParse(args.council);
    if (councilPolicyId === undefined)
      throw new FogaError("A council is named by its policyId, as council_form gives it.");
    if (args.filingSeconds < 1) throw new FogaError("--filing-seconds must be 1 or more.");

    const { chain, named, signing } = await connectDeployer(hre);
    const book = await findWorld(chain, named, args.world);
    if (!book) throw new FogaError("This network has no world.", { next: `Run \`${PROGRAM} world deploy\`.` });
    const world = connectWorld(book, chain.reader);

    const { provider, deployer: authority } = await signing();
    const admin = await world.disputes.escrow.read("admin");
    if (admin !== authority)
      throw new FogaError(`Only ${admin} can bind the escrow, and the deployer is ${authority}.`);

    const policy = await servicePolicyFor(world, {
      authority,
      councilPolicyId,
      filingWindow: BigInt(args.filingSeconds),
    });
    await runFlow("court", bindEscrow(actorOf(chain, provider as EIP1193Provider, authority), world.disputes, policy));

    await chain.pin.poll();
    const { recourse, judges, disputePeriod } = await readCourt(world);
    terminal.line(`Disputes over deliveries from now on are heard by ${judges.join(", ")}.`);
    terminal.line(`A client has ${args.filingSeconds} s to file, and a charge is held for ${disputePeriod} s.`);
    const result = { bindingId: recourse.bindingId, policyId: policy.id, judges, disputePeriod: Number(disputePeriod) };
    terminal.document(result);
    return result;
  });
}

/** An account of the network's own. It keeps no record, since a second run only binds a newer version of the policy. */
function actorOf({ reader }: Chain, provider: EIP1193Provider, address: Address) {
  const client = createWalletClient({ account: address, transport: custom(provider) }).extend(publicActions);
  return bareActor({
    address,
    simulate: async (call) => void (await reader.call({ ...call, from: address })),
    async send(_keys, { to, data }) {
      return client.waitForTransactionReceipt({ hash: await client.sendTransaction({ to, data, chain: null }) });
    },
  });
}
