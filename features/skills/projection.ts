import type { Kysely } from "kysely";
import { type Address, type Hex, isAddressEqual, type Log, zeroAddress } from "viem";
import { FogaError } from "../../core/errors.ts";
import { recordIdOf } from "../../core/standards/discovery/anchors.ts";
import { committedDescriptor } from "../../core/standards/discovery/records.ts";
import { decode, encode } from "../../core/store/encoding.ts";
import type { Database } from "../../core/store/schema.ts";
import type { World } from "../../core/world/world.ts";
import type { Change, Projection } from "../../node/follower/projection.ts";

/** A skill token and its discovery record, as their events tell them. */
export type IndexedSkill = {
  tokenId: bigint;
  owner: Address;
  mintedAt: { block: number; logIndex: number };
  mdHash: Hex;
  packageHash: Hex;
  version: bigint;
  /** The packages of the versions before, oldest first. */
  earlier?: Hex[];
  skillURI: string;
  /** There once the skill has a record. The name is null unless the descriptor is inline and has the record's hash. */
  record?: { recordId: Hex; name: string | null; summary?: string };
};

type Patch = Partial<IndexedSkill>;

/** A row's subject is the id that the skill's record has or would have, which both contracts' events lead to. */
type Tables = {
  skill_tokens: {
    subject: string;
    token_id: string;
    owner: string;
    minted_block: number;
    minted_index: number;
    detail: string;
  };
  /** Every package that a token has committed to. */
  skill_versions: { package_hash: string; subject: string };
};

const NAME_LENGTH = 200;
const SUMMARY_LENGTH = 1000;

export const skillTablesOf = (db: Database) => db.withTables<Tables>();

export async function createTokenTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("skill_tokens")
    .addColumn("subject", "text", (column) => column.primaryKey())
    .addColumn("token_id", "text", (column) => column.unique())
    .addColumn("owner", "text")
    .addColumn("minted_block", "bigint")
    .addColumn("minted_index", "integer")
    .addColumn("detail", "text")
    .execute();
  const byOwner = ["owner", "minted_block", "minted_index"];
  await schema.createIndex("skill_tokens_by_owner").on("skill_tokens").columns(byOwner).execute();
  await schema
    .createTable("skill_versions")
    .addColumn("package_hash", "text", (column) => column.notNull())
    .addColumn("subject", "text", (column) => column.notNull())
    .addPrimaryKeyConstraint("skill_versions_key", ["package_hash", "subject"])
    .execute();
}

async function changeOf(log: Log, { chainId, skills: { token }, discovery: { registry } }: World, stateBlock: bigint) {
  const one = { logs: [log] };
  const ofToken = (id: bigint, detail: Patch) => ({
    subject: recordIdOf(chainId, { target: token.address, id }),
    detail,
  });

  const [moved] = token.events("Transfer", one);
  if (moved) {
    const { tokenId, from, to: owner } = moved;
    if (from !== zeroAddress) return ofToken(tokenId, { owner });
    // No event has the URI that a token is minted with.
    const skillURI = await token.at(stateBlock).read("skillURI", [tokenId]);
    const mintedAt = { block: Number(log.blockNumber), logIndex: Number(log.logIndex) };
    return ofToken(tokenId, { tokenId, owner, skillURI, mintedAt });
  }

  const [updated] = token.events("SkillUpdated", one);
  if (updated) return ofToken(updated.tokenId, updated);

  const [relocated] = token.events("SkillURIUpdated", one);
  if (relocated) return ofToken(relocated.tokenId, { skillURI: relocated.packageURI });

  const registered = registry.events("Registered", one).filter(({ target }) => isAddressEqual(target, token.address));
  const [described] = [...registered, ...registry.events("DescriptorUpdated", one)];
  if (described === undefined) return undefined;

  const { recordId, descriptorURI, descriptorHash } = described;
  const descriptor = await committedDescriptor(descriptorURI, descriptorHash, "skill");
  const name = descriptor?.displayName.slice(0, NAME_LENGTH).toWellFormed() ?? null;
  const about = descriptor?.description;
  const summary = typeof about === "string" ? about.slice(0, SUMMARY_LENGTH).toWellFormed() : undefined;
  return { subject: recordId, detail: { record: { recordId, name, summary } } };
}

export const skillTokens: Projection<Patch> = {
  name: "skills",
  contracts: ({ skills, discovery }) => [skills.token.address, discovery.registry.address],

  async changesOf(logs, world, stateFor) {
    const changes: Change<Patch>[] = [];
    for (const log of logs) {
      const block = log.blockNumber ?? 0n;
      const change = await changeOf(log, world, stateFor(block));
      if (change) changes.push({ ...change, block });
    }
    return changes;
  },

  async apply(db, changes) {
    for (const { subject, detail: patch } of changes) {
      const known = await skillWithRecord(db, subject);
      // A record of another kind has no row.
      if (known === undefined && patch.mintedAt === undefined) continue;

      const skill = { ...known, ...patch } as IndexedSkill;
      if (patch.packageHash !== undefined) {
        if (known?.packageHash) skill.earlier = [...(known.earlier ?? []), known.packageHash];
        const version = skillTablesOf(db)
          .insertInto("skill_versions")
          .values({ subject, package_hash: patch.packageHash });
        await version.onConflict((conflict) => conflict.doNothing()).execute();
      }
      const row = {
        token_id: skill.tokenId.toString(),
        owner: skill.owner,
        minted_block: skill.mintedAt.block,
        minted_index: skill.mintedAt.logIndex,
        detail: encode(skill),
      };
      const insert = skillTablesOf(db)
        .insertInto("skill_tokens")
        .values({ subject, ...row });
      await insert.onConflict((conflict) => conflict.column("subject").doUpdateSet(row)).execute();
    }
  },

  async forget(db, subject) {
    await skillTablesOf(db).deleteFrom("skill_tokens").where("subject", "=", subject).execute();
    await skillTablesOf(db).deleteFrom("skill_versions").where("subject", "=", subject).execute();
  },
};

const rowsOf = (db: Database) => skillTablesOf(db).selectFrom("skill_tokens").select("detail");

const skillsIn = async (rows: ReturnType<typeof rowsOf>) =>
  (await rows.execute()).map(({ detail }) => decode<IndexedSkill>(detail));

export const skillWithRecord = async (db: Database, recordId: string) =>
  (await skillsIn(rowsOf(db).where("subject", "=", recordId))).at(0);

export async function requireSkillToken(db: Database, tokenId: bigint): Promise<IndexedSkill> {
  const [skill] = await skillsIn(rowsOf(db).where("token_id", "=", tokenId.toString()));
  if (skill === undefined) throw new FogaError(`There is no skill ${tokenId}.`);
  return skill;
}

/** The tokens that commit to a package, or once did: `holder`'s first, and then the oldest. */
export function skillTokensWith(db: Database, query: { packageHash: Hex; holder?: Address; limit: number }) {
  const { packageHash, holder = zeroAddress, limit } = query;
  const subjects = skillTablesOf(db)
    .selectFrom("skill_versions")
    .select("subject")
    .where("package_hash", "=", packageHash);
  const holderFirst = rowsOf(db)
    .where("subject", "in", subjects)
    .orderBy((row) => row("owner", "!=", holder));
  return skillsIn(holderFirst.orderBy("minted_block").orderBy("minted_index").limit(limit));
}

/** The newest of one holder's tokens, oldest first. */
export async function skillTokensOf(db: Database, query: { holder: Address; fromBlock: number; limit: number }) {
  const held = rowsOf(db).where("owner", "=", query.holder).where("minted_block", ">=", query.fromBlock);
  const newestFirst = held.orderBy("minted_block", "desc").orderBy("minted_index", "desc");
  return (await skillsIn(newestFirst.limit(query.limit))).reverse();
}
