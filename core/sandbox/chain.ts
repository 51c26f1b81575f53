import { type Address, isAddress } from "viem";
import * as z from "zod";
import { min } from "../amounts.ts";
import type { BlockHeader, Reader } from "../chain/reader.ts";
import { unlessReverted } from "../chain/revert.ts";
import { FogaError } from "../errors.ts";
import type { Json } from "../formats/json.ts";
import { eventCoding, functionCoding } from "./abi.ts";
import { type Grants, SkillError } from "./executor.ts";
import { BlockNumber, type HostFunctions, hostFunction } from "./host-function.ts";
import { RUN_LIMITS } from "./limits.ts";

/** Fixed, so that an answer does not depend on how much gas an endpoint allows by default. */
const READ_GAS = 10_000_000n;

/** A scan goes in stretches of this many blocks, so that it ends soon after its run does. */
const STRETCH = 20_000n;

const Target = z.custom<Address>((value) => isAddress(String(value), { strict: false }), "expected an address");
const Nothing = z.tuple([]);
const Read = z.tuple([Target, z.string(), z.array(z.unknown()).optional()]);
const ScanOptions = z.strictObject({
  where: z.record(z.string(), z.unknown()).optional(),
  fromBlock: BlockNumber.optional(),
});
const Scan = z.tuple([Target, z.string(), ScanOptions.optional()]);

type Pin = { world: NonNullable<Grants["chain"]>; reader: Reader; block: BlockHeader };

async function pinFor(world: Grants["chain"], input: Json): Promise<Pin> {
  if (world === undefined)
    throw new SkillError("refused", "The skill reads the chain, which this run was not granted.");

  const named = BlockNumber.optional().safeParse(Reflect.get(Object(input), "block"));
  if (!named.success) throw new SkillError("unsupported", "The input's `block` is not a block number.");

  const block = await (named.data === undefined ? world.reader : world.reader.at(named.data)).block();
  return { world, block, reader: world.reader.at(block.number) };
}

/** A run's reads of the chain, all at one block. Null is the chain's own refusal; an endpoint's failure is raised. */
export function chainAccess(granted: Grants["chain"], input: Json, signal: AbortSignal) {
  let pinning: Promise<Pin> | undefined;
  const pin = () => (pinning ??= pinFor(granted, input));

  const functions: HostFunctions = {
    world: hostFunction(Nothing, async () => {
      const { world, reader, block } = await pin();
      return {
        worldId: world.id,
        chainId: reader.chainId,
        block: Number(block.number),
        blockHash: block.hash,
        contracts: Object.fromEntries(Object.entries(world.addresses).map(([id, at]) => [id, at?.toLowerCase()])),
      };
    }),

    read: hostFunction(Read, async (to, signature, args = []) => {
      const { data, decode } = functionCoding(signature, args);
      const answer = await unlessReverted((await pin()).reader.call({ to, data, gas: READ_GAS }));
      return answer === null ? null : decode(answer);
    }),

    logs: hostFunction(Scan, async (address, signature, { where = {}, fromBlock = 0n } = {}) => {
      const { topics, decode } = eventCoding(signature, where);
      const { reader, block } = await pin();
      if ((await reader.code(address)) === "0x") return null;

      let events: Json[] = [];
      for (let from = fromBlock; from <= block.number; from += STRETCH) {
        signal.throwIfAborted();
        const toBlock = min(from + STRETCH - 1n, block.number);
        events = events.concat(decode(await reader.logs({ address, topics, fromBlock: from, toBlock })));
        if (events.length > RUN_LIMITS.logsPerScan) {
          throw new SkillError("limit", `A skill's scan may find ${RUN_LIMITS.logsPerScan} logs at most.`);
        }
      }
      return events;
    }),
  };

  /** Reads go by number, so a reorganization during the run could have mixed two histories. */
  async function confirm(): Promise<void> {
    if (pinning === undefined) return;
    const { reader, block } = await pinning;
    if ((await reader.block()).hash === block.hash) return;
    throw new FogaError(`Block ${block.number} was replaced while the skill was reading it.`, {
      next: "Run it again.",
    });
  }

  return { functions, confirm };
}
