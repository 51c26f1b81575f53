import { type Hex, isAddressEqual } from "viem";
import { takingTurns } from "../../../turns.ts";
import type { World } from "../../../world/world.ts";
import { kindOf } from "../anchors.ts";
import { domainBindingOf } from "../domains.ts";
import { type DiscoveryRecord, recordIn } from "../records.ts";
import { servedEntry } from "../served-entry.ts";

export type GatewayWorld = Pick<World, "discovery" | "skills" | "tenders">;

/** Each record with the entry that is served for it, which is null where its descriptor is not verified. */
export type Catalogue = ReadonlyMap<Hex, { record: DiscoveryRecord; entry: ReturnType<typeof servedEntry> }>;

type Options = { domain: string; fromBlock: bigint; maxAgeMs: number; manifestOf(domain: string): Promise<unknown> };

const RECORDS_AT_ONCE = 16;

/** These blocks are searched again, in case a reorganization put a record into one of them. */
const UNSETTLED_BLOCKS = 128n;

/** Gives the records as of one block. They are read again when they are too old, once for all who are waiting. */
export function createCatalogue(world: GatewayWorld, options: Options): () => Promise<Catalogue> {
  const recordIds = new Set<Hex>();
  // Any contract can pose as a token, so only the world's own are listed.
  const tokens: Record<string, Hex | undefined> = {
    skill: world.skills.token.address,
    task: world.tenders.token.address,
  };
  let { fromBlock } = options;
  let latest: { catalogue: Promise<Catalogue>; until: number } | undefined;

  async function read(): Promise<Catalogue> {
    const { number } = await world.discovery.registry.reader.block();
    const registry = world.discovery.registry.at(number);
    for (const { args } of await registry.scan("Registered", { fromBlock })) {
      const kind = kindOf(args.kind);
      if (kind !== null && isAddressEqual(args.target, tokens[kind] ?? args.target)) recordIds.add(args.recordId);
    }
    if (number - UNSETTLED_BLOCKS > fromBlock) fromBlock = number - UNSETTLED_BLOCKS;

    const manifests = new Map<string, Promise<unknown>>();
    function manifestOf(domain: string) {
      const manifest = manifests.get(domain) ?? options.manifestOf(domain);
      manifests.set(domain, manifest);
      return manifest;
    }

    async function inspect(recordId: Hex) {
      const record = await recordIn(registry, recordId);
      if (record === null) return [];
      const binding = await domainBindingOf({ registry }, record, manifestOf);
      const entry = servedEntry({ registry }, record, { ...binding, gateway: options.domain });
      return [[recordId, { record, entry }] as const];
    }

    const inTurn = takingTurns(RECORDS_AT_ONCE);
    return new Map((await Promise.all([...recordIds].map((id) => inTurn(() => inspect(id))))).flat());
  }

  return () => {
    if (latest === undefined || latest.until <= performance.now()) {
      const reading = { catalogue: read(), until: Infinity };
      const keepFor = (ms: number) => () => Object.assign(reading, { until: performance.now() + ms });
      reading.catalogue.then(keepFor(options.maxAgeMs), keepFor(0));
      latest = reading;
    }
    return latest.catalogue;
  };
}
