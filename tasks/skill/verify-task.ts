import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { readFolder, writeFolder } from "../../core/packages/folder.ts";
import { packSkill, type SkillPackage } from "../../core/packages/skill.ts";
import { declarationOf } from "../../core/sandbox/manifest.ts";
import { WrongContent } from "../../features/content/content.ts";
import { fetchPackage } from "../../features/skills/fetch.ts";
import { type IndexedSkill, requireSkillToken } from "../../features/skills/tokens.ts";
import type { Cell } from "../../node/cell.ts";
import { integer } from "../../node/fields.ts";
import { optionValue } from "../cell/arguments.ts";
import { withCell } from "../cell/open.ts";
import { columns, command, EXIT } from "../terminal.ts";
import { nameOf } from "./folder.ts";

type Source = { dir?: string; from?: string };
type Arguments = Source & { tokenId: string; out?: string; cell: string; rpc?: string; json: boolean };

export default (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    const tokenId = optionValue("The token's id", integer, args.tokenId) ?? 0n;
    if (args.dir && args.from) throw new FogaError("--dir and --from exclude each other.", { next: "Give one." });

    await withCell(args, hre, {}, async (cell) => {
      await cell.follower.current();
      const token = await requireSkillToken(cell.store.db, tokenId);
      let skill: SkillPackage;
      try {
        skill = await packageOf(cell, token, args);
      } catch (error) {
        if (!(error instanceof WrongContent)) throw error;
        terminal.line(["Fail", "red"], ` This is not the package of skill ${tokenId}. ${error.message}`);
        terminal.document({ ok: false, tokenId, reason: error.message });
        process.exitCode = EXIT.failedCheck;
        return;
      }
      if (args.out) await writeFolder(args.out, skill.files);

      const { token: contract } = cell.world.skills;
      const [updateAuthority, frozen] = await Promise.all([
        contract.read("updateAuthorityOf", [tokenId]),
        contract.read("isSkillFrozen", [tokenId]),
      ]);
      const { version, owner, mdHash, packageHash } = token;
      const { name, profile, isDeterministic, permissions, hosts, inputSchema, outputSchema } = declarationOf(
        skill.files,
      );
      const facts = { packageHash, mdHash, owner, updateAuthority, frozen, profile, deterministic: isDeterministic };
      const declared = { permissions, hosts, inputSchema, outputSchema };

      terminal.line(
        ["Pass", "green"],
        ` All ${skill.files.size} files of ${name} match skill ${tokenId}, version ${version}.`,
      );
      const rows = Object.entries({ ...facts, ...declared }).map(([key, value = null]) => [
        key,
        typeof value === "string" ? value : JSON.stringify(value),
      ]);
      for (const line of columns(rows)) terminal.line("  ", line);
      terminal.document({ ok: true, tokenId, name, version, ...facts, ...declared, files: [...skill.files.keys()] });
    });
  });

async function packageOf(cell: Cell, token: IndexedSkill, { dir, from }: Source): Promise<SkillPackage> {
  const { packageHash, mdHash, skillURI, earlier } = token;
  const previous = earlier?.at(-1);
  const skill = dir
    ? packSkill(await readFolder(dir), { name: nameOf(dir), previous })
    : await fetchPackage(cell, packageHash, from ? `${from.replace(/\/+$/, "")}/content/${packageHash}` : skillURI);

  if (skill.packageHash !== packageHash)
    throw new WrongContent(`It packs to ${skill.packageHash}, not ${packageHash}.`);
  if (skill.mdHash !== mdHash) throw new WrongContent(`Its primary document does not hash to ${mdHash}.`);
  if (skill.previous !== previous) throw new WrongContent("It does not follow the token's version before.");
  return skill;
}
