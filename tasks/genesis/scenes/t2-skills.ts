import { join } from "node:path";
import { runFlow } from "../../../core/flows/flow.ts";
import { type PublishedSkill, publishSkills } from "../../../core/flows/publish-skills.ts";
import { type Json, keccakJcs } from "../../../core/formats/json.ts";
import { fileAt } from "../../../core/packages/files.ts";
import { readFolder } from "../../../core/packages/folder.ts";
import { packSkill, type SkillPackage } from "../../../core/packages/skill.ts";
import { TIMEOUT_MS } from "../../../core/sandbox/executor.ts";
import { createQuickJsExecutor } from "../../../core/sandbox/quickjs.ts";
import { SAMPLE_FILING, SHIPPED_INPUTS_DIR, SHIPPED_SKILLS_DIR } from "../../../core/sandbox/shipped.ts";
import { readRecord } from "../../../core/standards/discovery/records.ts";
import { SKILLS_FACET } from "../../../core/standards/liveness/facets.ts";
import { requireCommitted } from "../../../core/standards/skills/binding.ts";
import { type Run, scene } from "../scene.ts";
import { births, type Cell } from "./t1-births.ts";

export const skills = scene({
  step: "T2",
  title: "A publishes two skills",
  story:
    "A packs a probe of the world's registries and an extractor of figures from filings. Each becomes a token " +
    "that commits to every byte of its code, with a discovery record and a unit, and A's own document lists both.",

  async play(run) {
    const { world } = run;
    const { A } = await run.after(births);
    const executor = createQuickJsExecutor();
    executor.warm();

    const committedDigest = async () => (await world.liveness.registry.read("documentURI", [A.address]))[1];
    await run.check({
      id: "T2-C8",
      name: "Before the update, A's document is the one from its birth",
      ercs: [8434],
      until: "T2.A.document",
      observe: committedDigest,
      expect: keccakJcs(A.document),
    });

    const packages = { probe: await packShipped("foga-probe"), extraction: await packShipped("finch-extract-verify") };
    const announcement = { document: A.document, held: [], observedAt: await run.remember("T2.observedAt", run.now) };
    const { published, document } = await runFlow("T2.A", publishSkills(A.operator, world, packages, announcement));
    const { probe, extraction } = published;
    run.record({ probe: factsOf(probe), extraction: factsOf(extraction) });

    await checkToken(run, A, probe, { ids: ["T2-C1", "T2-C2", "T2-C3"] });
    await checkToken(run, A, extraction, { ids: ["T2-C4", "T2-C5", "T2-C6"], revisedIn: "T6", handedOnIn: "T9" });
    await run.check({
      id: "T2-C7",
      name: "One more byte in SKILL.md changes both hashes",
      ercs: [8338],
      observe() {
        const { mdHash, packageHash } = withOneMoreByte(probe.skill);
        return { sameMdHash: mdHash === probe.skill.mdHash, samePackageHash: packageHash === probe.skill.packageHash };
      },
      expect: { sameMdHash: false, samePackageHash: false },
    });
    await run.check({
      id: "T2-C9",
      name: "After the update, A's document is the one that lists its skills",
      ercs: [8434, 8338],
      observe: async () => ({ digest: await committedDigest(), lastFacet: document.facets.at(-1)?.facetType }),
      expect: { digest: keccakJcs(document), lastFacet: SKILLS_FACET },
    });

    /** Runs a skill in the sandbox, if its files are still the ones that its token commits to. */
    async function runSkill({ tokenId, skill }: PublishedSkill, input: Json) {
      await requireCommitted(world.skills, tokenId, skill);
      const grants = { chain: world, inputDir: SHIPPED_INPUTS_DIR };
      const timeoutMs = run.isDevelopment ? TIMEOUT_MS.local : TIMEOUT_MS.public;
      return (await executor.run(skill, { input, grants, timeoutMs })).answer;
    }
    const extractionTask = taskFor(extraction, { document: SAMPLE_FILING });
    const extract = () => run.remember("T2.extraction", () => runSkill(extraction, extractionTask.input));

    return { probe, extraction, document, runSkill, extractionTask, extract };
  },
});

/** What a tender says to ask for a run of this skill. */
export const taskFor = <Input extends Json>({ skill }: PublishedSkill, input: Input) => ({
  skill: skill.manifest.name,
  packageHash: skill.packageHash,
  input,
});

const packShipped = async (name: string) => packSkill(await readFolder(join(SHIPPED_SKILLS_DIR, name)));

const withOneMoreByte = ({ files, primaryPath }: SkillPackage) =>
  packSkill(new Map(files).set(primaryPath, Buffer.concat([fileAt(files, primaryPath), Buffer.from("\n")])));

const factsOf = ({ skill: { mdHash, packageHash }, ...ids }: PublishedSkill) => ({ ...ids, mdHash, packageHash });

type TokenChecks = {
  ids: [binding: `T2-C${number}`, owner: `T2-C${number}`, record: `T2-C${number}`];
  revisedIn?: string;
  handedOnIn?: string;
};

async function checkToken(run: Run, A: Cell, published: PublishedSkill, { ids, revisedIn, handedOnIn }: TokenChecks) {
  const { tokenId, recordId, skill } = published;
  const { name } = skill.manifest;
  const { token } = run.world.skills;

  await run.check({
    id: ids[0],
    name: `The token of ${name} holds the hashes of its files, at version 1`,
    ercs: [8338],
    until: revisedIn,
    observe: () => token.read("skillOf", [tokenId]),
    expect: { mdHash: skill.mdHash, packageHash: skill.packageHash, version: 1n },
  });
  await run.check({
    id: ids[1],
    name: `A owns the token of ${name}`,
    ercs: [8338],
    until: handedOnIn,
    observe: () => token.read("ownerOf", [tokenId]),
    expect: A.address,
  });
  await run.check({
    id: ids[2],
    name: `The record of ${name} is backed by the very package that it names`,
    ercs: [8444, 8338],
    async observe() {
      const record = await readRecord(run.world.discovery, recordId);
      return { backed: record?.backed, level: record?.level };
    },
    expect: { backed: true, level: 2 },
  });
}
