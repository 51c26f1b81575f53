import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { type Json, jcs } from "../../core/formats/json.ts";
import type { SkillPackage } from "../../core/packages/skill.ts";
import type { SkillAnswer } from "../../core/sandbox/executor.ts";
import { declarationOf, QUICKJS_PROFILE } from "../../core/sandbox/manifest.ts";
import { sandbox } from "../../core/sandbox/quickjs.ts";
import { runSkill } from "../../core/sandbox/run.ts";
import { jsonObject } from "../../node/fields.ts";
import { optionValue, parsedOption } from "../cell/arguments.ts";
import { command, EXIT, type Terminal } from "../terminal.ts";
import { type Example, readExamples } from "./examples.ts";
import { packFolder } from "./folder.ts";

type Arguments = { dir: string; input?: string; cell?: string; rpc?: string; json: boolean };
type Run = (input: Json) => Promise<SkillAnswer>;

const SHOWN_LENGTH = 2000;

export default (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    sandbox.warm();
    const { skill } = await packFolder(terminal, args.dir);
    const input = optionValue("--input", jsonObject(2 ** 20), args.input && parsedOption("--input", args.input));
    const examples = input ? [{ name: "the input", input }] : await readExamples(args.dir);
    if (args.cell === undefined) return tryAll(terminal, examples, alone(skill));

    const { withCell } = await import("../cell/open.ts");
    const { execute, requireRunnable } = await import("../../features/skills/execute.ts");
    await withCell({ ...args, cell: args.cell }, hre, {}, async (cell) => {
      await requireRunnable(cell, skill);
      await tryAll(terminal, examples, (input) => execute(cell, skill, input));
    });
  });

function alone(skill: SkillPackage): Run {
  const { name, profile, permissions } = declarationOf(skill.files);
  const needsCell = profile !== QUICKJS_PROFILE || permissions.includes("chain") || permissions.includes("http");
  if (!needsCell) return (input) => runSkill(sandbox, skill, { input });
  throw new FogaError(`${name} needs a cell's chain, hosts, MCP servers or model.`, {
    next: "Name the cell's file with --cell.",
  });
}

async function tryAll(terminal: Terminal, examples: readonly Example[], run: Run): Promise<void> {
  const results = [];
  for (const [index, example] of examples.entries()) {
    const result = { name: example.name ?? `example ${index + 1}`, ...(await tryOne(example, run)) };
    const { name, ok, answer, error, expected } = result;
    terminal.line(ok ? ["Pass", "green"] : ["Fail", "red"], ` ${name}: `, (error ?? answer).slice(0, SHOWN_LENGTH));
    if (!ok && expected) terminal.line(`     expected ${expected.slice(0, SHOWN_LENGTH)}`);
    results.push(result);
  }

  const ok = results.every((result) => result.ok);
  terminal.document({ ok, results });
  if (!ok) process.exitCode = EXIT.failedCheck;
}

async function tryOne({ input, output, error: refusal }: Example, run: Run) {
  const expected = refusal ? `an error with "${refusal}"` : output === undefined ? undefined : jcs(output);
  try {
    const { answer } = await run(input);
    return { ok: expected === undefined || answer === expected, answer, expected };
  } catch (error) {
    if (!(error instanceof FogaError)) throw error;
    const told = [error.message, error.next].filter(Boolean).join(" ");
    return { ok: refusal !== undefined && told.includes(refusal), error: told, expected };
  }
}
