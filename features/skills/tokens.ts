import type { Kysely } from "kysely";
import { type Address, type Hex, zeroAddress } from "viem";
import { FogaError } from "../../core/errors.ts";
import { detailsOf } from "../../core/store/encoding.ts";
import type { Database } from "../../core/store/schema.ts";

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

const rowsOf = (db: Database) => skillTablesOf(db).selectFrom("skill_tokens").select("detail");

const skillsIn = detailsOf<IndexedSkill>;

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
