import { execFileSync } from "node:child_process";
import { join } from "node:path";
import hre from "hardhat";
import { encodeFunctionData, getAddress, type Hex, zeroHash } from "viem";
import { writeFolder } from "../core/packages/folder.ts";
import { contentUrl } from "../features/content/content.ts";
import { pathOf } from "../features/x402/prices.ts";
import { template } from "../tasks/skill/templates.ts";
import type { Case, Rig } from "./capabilities.ts";
import { configure } from "./cell.ts";

const SKILL = "words-by-the-call";

/** Gives the cell a token and a priced skill, and lets it pay. It then buys from itself, which times both sides. */
async function openCounter({ cell, invoke }: Rig): Promise<string> {
  const { config, sender, keys } = cell;
  if (keys.owner === undefined) throw new Error("This case needs the owner's key.");
  execFileSync(process.execPath, ["scripts/bundle.ts", "--mocks", "x402"], { cwd: hre.config.paths.root });
  const { abi, bytecode } = await hre.artifacts.readArtifact("AuthorizedToken");

  const owner = sender.signer(keys.owner);
  const { contractAddress } = await owner.send(["token"], { data: bytecode as Hex, value: 0n, links: [] });
  const address = getAddress(String(contractAddress));
  const data = encodeFunctionData({ abi, functionName: "mint", args: [cell.address, 10n ** 12n] });
  await owner.send(["token.mint"], { to: address, data, value: 0n, links: [] });

  await configure(cell, "policy.tokens.USDC", { address, dailyValue: "1000" });
  await configure(cell, `policy.x402.prices.${SKILL}`, "0.01 USDC");
  await writeFolder(join(config.skills.dir, SKILL), template(SKILL, "code"));
  await invoke("skill_mint", { skill: SKILL });
  await invoke("group_open", { group: ["x402"] });
  for (const name of ["token_open", "x402_allow"]) await invoke(name, { token: "USDC" });
  return new URL(pathOf(SKILL), await contentUrl(cell, zeroHash)).href;
}

let counter: Promise<string> | undefined;

const atCounter = (name: string, work: string, more = {}): Case => ({
  work,
  size: [1000, "words"],
  async prepare(rig, count) {
    counter ??= openCounter(rig);
    const request = { url: await counter, body: { text: `${"word ".repeat(count)}${rig.serial()}` } };
    return () => rig.invoke(name, { ...request, ...more });
  },
});

export const X402_CASES: readonly Case[] = [
  atCounter("x402_quote", "x402_quote"),
  atCounter("x402_buy", "x402_buy, with the sale that answers it", { maxPrice: "0.01 USDC" }),
];
