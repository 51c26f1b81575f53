import { isAddressEqual, type Log, zeroAddress } from "viem";
import { recordIdOf } from "../../core/standards/discovery/anchors.ts";
import { committedDescriptor } from "../../core/standards/discovery/records.ts";
import { encode } from "../../core/store/encoding.ts";
import type { World } from "../../core/world/world.ts";
import type { Change, Projection } from "../../node/follower/projection.ts";
import { type IndexedSkill, skillTablesOf, skillWithRecord } from "./tokens.ts";

type Patch = Partial<IndexedSkill>;

const NAME_LENGTH = 200;
const SUMMARY_LENGTH = 1000;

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
