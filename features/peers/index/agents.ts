import { type Address, getAddress, isAddressEqual, type Log, parseEventLogs, size } from "viem";
import {
  MAX_ENDPOINT_LENGTH,
  type Reading,
  readInlineRegistration,
} from "../../../core/standards/identity/read-registration.ts";
import { accountSubject, subjectKeyOf } from "../../../core/standards/standing/subjects.ts";
import { encode } from "../../../core/store/encoding.ts";
import type { Database } from "../../../core/store/schema.ts";
import type { World } from "../../../core/world/world.ts";
import type { Change, Projection } from "../../../node/follower/projection.ts";
import { positionOf } from "../../earnings/tenders.ts";
import { type PeerTables, peersOf } from "../tables.ts";
import { dropTerms, setTerms } from "../terms.ts";

type Row = PeerTables["agents"];
type File = { reading: Reading } & Pick<Row, "url" | "host">;

export type AgentChange =
  | { owner: Address }
  | ({ position: number; isFallback: boolean } & Pick<Row, "wallet" | "wallet_key">)
  | { file: File };

/** Stands as the host of every `ipfs:` URI. No URL can have it. */
export const IPFS = "ipfs://";

/** An IPFS path is joined to a gateway's URL, so no part of it may climb out. */
const FETCHABLE = /^https?:|^ipfs:\/\/\w+(\/[\w-][\w.-]*)*\/?$/;

const unread = (problem: string): File => ({ reading: { problem }, url: null, host: null });

async function fileAt(given: string): Promise<File> {
  const uri = given.trim();
  if (uri === "") return unread("The agent has no file.");
  const reading = await readInlineRegistration(uri);
  if (reading) return { reading, url: null, host: null };

  const url = URL.parse(uri);
  if (url === null || url.href.length > MAX_ENDPOINT_LENGTH || !FETCHABLE.test(url.href)) {
    return unread("The URI is not a data, http, https or ipfs URI.");
  }
  const host = url.protocol === "ipfs:" ? IPFS : url.hostname;
  const how =
    host === IPFS ? "A running node does that, if runtime.fetch.ipfsGateway is set." : "A running node does that.";
  return { ...unread(`The file has not been fetched. ${how}`), url: url.href, host };
}

const eventsIn = (logs: Log[], { identity, liveness }: World) =>
  parseEventLogs({
    abi: [...identity.registry.abi, ...liveness.registry.abi],
    eventName: ["Transfer", "Registered", "URIUpdated", "MetadataSet", "Bound"],
    logs,
  });

async function meaningOf(event: ReturnType<typeof eventsIn>[number], world: World): Promise<AgentChange | undefined> {
  const { eventName, args } = event;
  const walletChange = (wallet: Address | null) => ({
    position: positionOf(event),
    isFallback: eventName === "Bound",
    wallet,
    wallet_key: wallet && subjectKeyOf(accountSubject(world.chainId, wallet)),
  });

  switch (eventName) {
    case "Transfer":
      return { owner: args.to };
    case "Registered":
      return { file: await fileAt(args.agentURI) };
    case "URIUpdated":
      return { file: await fileAt(args.newURI) };
    case "MetadataSet":
      if (args.metadataKey !== "agentWallet") return undefined;
      return walletChange(size(args.metadataValue) === 20 ? getAddress(args.metadataValue) : null);
    // A transfer clears the wallet. A holder that then anchors itself to the agent, as a moved cell does, has consented.
    case "Bound":
      return isAddressEqual(args.registry, world.identity.registry.address) ? walletChange(args.anchor) : undefined;
  }
}

/** The registry cannot be enumerated, so its agents are known by its events. */
export const agents: Projection<AgentChange> = {
  name: "agent",
  contracts: ({ identity, liveness }) => [identity.registry.address, liveness.registry.address],

  async changesOf(logs, world) {
    const changes: Change<AgentChange>[] = [];
    for (const event of eventsIn(logs, world)) {
      const detail = await meaningOf(event, world);
      const id = "tokenId" in event.args ? event.args.tokenId : event.args.agentId;
      if (detail) changes.push({ subject: String(id), block: event.blockNumber, detail });
    }
    return changes;
  },

  async apply(db, changes) {
    for (const { subject, detail } of changes) await applyTo(db, Number(subject), detail);
  },

  async forget(db, subject) {
    await dropTerms(db, "agent", subject);
    for (const table of ["agents", "agent_wallets"] as const) {
      await peersOf(db).deleteFrom(table).where("id", "=", Number(subject)).execute();
    }
  },
};

async function applyTo(db: Database, id: number, change: AgentChange): Promise<void> {
  if ("owner" in change) {
    await peersOf(db)
      .insertInto("agents")
      .values({ id, ...change, reading: encode(unread("The agent has no file.").reading), failures: 0 })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(change))
      .execute();
  } else if ("file" in change) {
    const { reading, url, host } = change.file;
    await saveReading(db, id, reading, { url, host, fetch_at: url === null ? null : Date.now(), failures: 0 });
  } else {
    const { position, isFallback, wallet, wallet_key } = change;
    if (isFallback && (await walletAt(db, id, position)) !== null) return;
    await peersOf(db).updateTable("agents").set({ wallet, wallet_key }).where("id", "=", id).execute();
    await peersOf(db).insertInto("agent_wallets").values({ id, position, wallet }).execute();
  }
}

export async function saveReading(db: Database, id: number, reading: Reading, more: Partial<Row>): Promise<void> {
  const row = { ...more, reading: encode(reading) };
  await peersOf(db).updateTable("agents").set(row).where("id", "=", id).execute();

  const {
    name = "",
    description = "",
    services = [],
    skills = [],
  } = "registration" in reading ? reading.registration : {};
  const text = [name, ...services.map((service) => service.name), description].join(" ");
  await setTerms(db, { kind: "agent", id, subject: String(id) }, { text, skills });
}

/** The agent's wallet at a place in the chain's history. */
export async function walletAt(db: Database, id: number, position: number): Promise<Address | null> {
  const earlier = peersOf(db).selectFrom("agent_wallets").where("id", "=", id).where("position", "<", position);
  return (await earlier.select("wallet").orderBy("position", "desc").limit(1).executeTakeFirst())?.wallet ?? null;
}
