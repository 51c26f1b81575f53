import type { Hex } from "viem";
import type { Actor } from "../chain/actor.ts";
import { type Calls, resultOf, seam } from "../chain/call.ts";
import { FogaError } from "../errors.ts";
import { rootLink } from "../packages/objects.ts";
import type { SkillCommitment, SkillPackage } from "../packages/skill.ts";
import { recordIdOf } from "../standards/discovery/anchors.ts";
import type { DiscoveryContracts } from "../standards/discovery/contracts.ts";
import { skillDescriptor } from "../standards/discovery/descriptors.ts";
import { commitDescriptor, registerRecord } from "../standards/discovery/records.ts";
import type { LivenessContracts } from "../standards/liveness/contracts.ts";
import { setDocumentCall, withFacet } from "../standards/liveness/document.ts";
import { type HeldSkills, skillsFacet } from "../standards/liveness/facets.ts";
import type { AidDocument } from "../standards/liveness/schema.ts";
import type { SkillsContracts } from "../standards/skills/contracts.ts";
import type { UnitsContracts } from "../standards/units/contracts.ts";
import { skillUnit } from "../standards/units/definitions.ts";
import { registeredUnitIds, registerUnit } from "../standards/units/units.ts";
import type { Flow } from "./flow.ts";

type Registries = {
  chainId: number;
  skills: SkillsContracts;
  discovery: DiscoveryContracts;
  units: UnitsContracts;
  liveness: LivenessContracts;
};

/** All that the chain is told of a package, and the wei asked for a run, if any. A `SkillPackage` is one. */
export type Release = SkillCommitment & {
  manifest: { name: string; skillVersion: string; summary: string };
  price?: bigint;
  /** Where its root is served, with its other objects beside it. */
  uri?: string;
};

export type PublishedSkill<Skill = SkillPackage> = { skill: Skill; tokenId: bigint; recordId: Hex; unitId: bigint };

/** The publisher's present AID document, the skills that it already holds, and the time. */
type Announcement = { document: AidDocument; held: HeldSkills["skills"]; observedAt: bigint };

/** The entry by which a skill is found. */
export const describeSkill = ({ manifest: { name, skillVersion, summary }, packageHash, price }: Release) =>
  skillDescriptor({ name, version: skillVersion, summary, packageHash, price });

/** A package that nobody serves has only its content address. Wherever a reader gets it, the token is the test. */
export const uriOf = ({ uri, packageHash }: Release) => uri ?? `ipfs://${rootLink(packageHash)}`;

/**
 * Makes each package a token that `by` holds and may update, with its discovery record. A second stage, which needs
 * the token ids inside hashed documents, gives each a unit and makes the calls of `alongside`.
 *
 * @example
 * const greeter = packSkill(await readFolder("skills/greeter"));
 * const published = await runFlow("skills", mintSkills(cell, world, { greeter }));
 * published.greeter.tokenId;
 */
export function* mintSkills<Label extends string, Skill extends Release>(
  by: Actor,
  { chainId, skills: { token }, discovery, units }: Omit<Registries, "liveness">,
  packages: Record<Label, Skill>,
  alongside: (minted: HeldSkills["skills"]) => Calls = () => ({}),
): Flow<Record<Label, PublishedSkill<Skill>>> {
  const entries = Object.entries<Skill>(packages);

  const minting: Calls = {};
  for (const [label, skill] of entries) {
    if (skill.previous)
      throw new FogaError(`The skill ${label} follows an earlier version, so it cannot be a new token.`);

    const mint = seam(token.call("mintSkill", [by.address, by.address, skill.mdHash, skill.packageHash, uriOf(skill)]));
    const id = resultOf(mint, "uint", (landed) => token.event("SkillUpdated", landed).tokenId);
    minting[`${label}.mint`] = mint;
    minting[`${label}.record`] = registerRecord(discovery, { target: token.address, id }, describeSkill(skill));
  }
  const later = [...entries.map(([label]) => `${label}.unit`), ...Object.keys(alongside([]))];
  const minted = token.events("SkillUpdated", yield { by, calls: minting, later });

  const describing: Calls = {};
  for (const [index, [label, { manifest }]] of entries.entries()) {
    const { tokenId } = nth(minted, index);
    const unit = skillUnit({ chainId, controller: by.address, token: token.address, tokenId, name: manifest.name });
    describing[`${label}.unit`] = seam(registerUnit(units, unit));
  }
  const unitIds = registeredUnitIds(units, yield { by, calls: { ...describing, ...alongside(minted) } });

  const published = entries.map(([label, skill], index) => {
    const { tokenId } = nth(minted, index);
    const recordId = recordIdOf(chainId, { target: token.address, id: tokenId });
    return [label, { skill, tokenId, recordId, unitId: nth(unitIds, index) }];
  });
  return Object.fromEntries(published);
}

/** Mints the packages and, in the same two stages, lists them in the publisher's inline AID document. */
export function* publishSkills<Label extends string>(
  by: Actor,
  world: Registries,
  packages: Record<Label, SkillPackage>,
  { document, held, observedAt }: Announcement,
): Flow<{ published: Record<Label, PublishedSkill>; document: AidDocument }> {
  const holder = { chainId: world.chainId, anchor: by.address, skillToken: world.skills.token.address, observedAt };
  const listing = (minted: HeldSkills["skills"]) =>
    withFacet(document, skillsFacet({ ...holder, skills: [...held, ...minted] }));

  const published = yield* mintSkills(by, world, packages, (minted) => ({
    document: setDocumentCall(world.liveness.registry, listing(minted)),
  }));
  const minted = Object.values<PublishedSkill>(published).map(({ tokenId, skill }) => ({ ...skill, tokenId }));
  return { published, document: listing(minted) };
}

/** Commits a published skill to its next version, and moves its URI and its record along. */
export function* updateSkill<Skill extends Release, Token extends { tokenId: bigint; recordId: Hex }>(
  by: Actor,
  { skills: { token }, discovery }: Pick<Registries, "skills" | "discovery">,
  current: Token & { skill: Pick<Release, "packageHash"> },
  next: Skill,
): Flow<Omit<Token, "skill"> & { skill: Skill; version: bigint }> {
  const { tokenId, recordId, skill } = current;
  if (next.previous !== skill.packageHash) {
    throw new FogaError(
      `The package does not follow the present version of skill ${tokenId}, so readers would refuse it.`,
      {
        next: `Pack it with ${skill.packageHash} as its previous version.`,
      },
    );
  }

  const calls = {
    update: token.call("updateSkill", [tokenId, next.mdHash, next.packageHash]),
    uri: token.call("setSkillURI", [tokenId, uriOf(next)]),
    record: commitDescriptor(discovery, recordId, describeSkill(next)),
  };
  return { ...current, skill: next, version: token.event("SkillUpdated", yield { by, calls }).version };
}

/** Points a skill's token at another place for the same package. */
export function* moveSkill(
  by: Actor,
  { skills }: Pick<Registries, "skills">,
  tokenId: bigint,
  to: Release,
): Flow<void> {
  yield { by, calls: { uri: skills.token.call("setSkillURI", [tokenId, uriOf(to)]) } };
}

function nth<T>(logged: readonly T[], index: number): T {
  const item = logged[index];
  if (item === undefined) throw new FogaError("The chain logged fewer skills or units than were sent.");
  return item;
}
