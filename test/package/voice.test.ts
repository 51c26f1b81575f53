import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { mock } from "node:test";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import config from "../../tasks/command/config.ts";
import { report } from "../../tasks/command/failure.ts";
import { helpOf } from "../../tasks/command/help.ts";
import { argumentsOf, commandIn, readGlobals } from "../../tasks/command/line.ts";
import { flagOf, isRequired, jsonFlag } from "../../tasks/options.ts";
import { scratchDir } from "../support/files.ts";
import { scratchFoga } from "../support/foga.ts";

/** Other words for what `--json`, `--cell`, `--wallet`, `--rpc`, `--out` and `--no-…` say. No command asks "are you sure?". */
const SYNONYMS = /^--(format|output|cell-(file|config)|config-file|wallet-dir|rpc-url|endpoint|yes|strict|skip-.*)$/;

const under = (task) => [task, ...[...task.subtasks.values()].flatMap(under)];

/** What it printed, and its exit code. */
async function heard(act) {
  const [out, err] = [
    mock.method(process.stdout, "write", () => true),
    mock.method(process.stderr, "write", () => true),
  ];
  try {
    await act();
    const [stdout, stderr] = [out, err].map(({ mock }) => mock.calls.map((call) => call.arguments[0]).join(""));
    return { stdout, stderr, code: process.exitCode };
  } finally {
    mock.restoreAll();
    process.exitCode = undefined;
  }
}

function assertFailure({ stdout, stderr, code }, label) {
  const { ok, name, reason, next, ...rest } = JSON.parse(stdout);
  assert.deepEqual([code, ok, typeof name, rest], [1, false, "string", {}], label);
  assert.ok(stderr.endsWith(`${reason}\n${next}\n`), `${label} names no next step: ${stderr}`);
  assert.match(reason, /[.?]$/, label);
  return reason;
}

describe("every command speaks with one voice", () => {
  let roots, commands;

  before(async () => {
    roots = (await createHardhatRuntimeEnvironment(config)).tasks.rootTasks;
    commands = [...roots.values()].flatMap(under).filter(({ pluginId, isEmpty }) => pluginId === "foga" && !isEmpty);
    assert.ok(commands.length > 150);
  });

  async function read(line) {
    const words = line.split(" ");
    return argumentsOf(await commandIn(roots, readGlobals(words).leading), words);
  }

  it("in its help: a sentence, its usage, and a meaning for each argument", () => {
    for (const task of commands) {
      const help = helpOf(task);
      assert.match(help, new RegExp(`^[A-Z].*[^.]\\.\n\nUsage: foga ${task.id.join(" ")} `));
      assert.doesNotMatch(help, /npx hardhat|undefined|separated by commas/);
      for (const { name, description } of [...task.options.values(), ...task.positionalArguments]) {
        assert.ok(description, `${task.id.join(" ")} does not explain ${name}`);
      }
    }
  });

  it("in its options: each has --json, and a thing has one name", () => {
    for (const { id, options } of commands) {
      assert.equal(options.get("json")?.description, jsonFlag.description, id.join(" "));
      for (const { name, description } of options.values()) {
        const label = `${id.join(" ")} ${flagOf(name)}`;
        assert.doesNotMatch(flagOf(name), SYNONYMS, label);
        if (/^(The|A) (wallet's folder|folder of the wallet)/.test(description)) assert.equal(name, "wallet", label);
        if (/^(The|A) cell's file/.test(description)) assert.equal(name, "cell", label);
        if (/^The chain's (JSON-RPC )?URL/.test(description)) assert.equal(name, "rpc", label);
      }
    }
  });

  it("of a mistyped option", async () => {
    for (const task of commands) {
      await assert.rejects(argumentsOf(task, [...task.id, "--jsonn"]), {
        message: "There is no option --jsonn.",
        next: new RegExp(`^Did you mean --json\\? See \`.* ${task.id.join(" ")} --help\`\\.$`),
      });
    }
  });

  it("of a cell's file that is not there: exit 1, the cause and the next step, and {ok: false}", async () => {
    const [home, { FOGA_HOME }] = [scratchDir(), process.env];
    process.env.FOGA_HOME = home;
    try {
      // The stdout of `mcp` is its client's.
      for (const task of commands.filter(({ id, options }) => options.has("cell") && !id.includes("mcp"))) {
        const places = task.positionalArguments.filter(isRequired).map(() => join(home, "absent"));
        const args = await argumentsOf(task, [...task.id, ...places, "--cell", join(home, "absent.json"), "--json"]);
        const reason = assertFailure(await heard(() => task.run(args)), task.id.join(" "));
        if (task.id[1]?.includes("_")) assert.match(reason, /^There is no cell's file at /, task.id[1]);
      }
    } finally {
      if (FOGA_HOME === undefined) delete process.env.FOGA_HOME;
      else process.env.FOGA_HOME = FOGA_HOME;
    }
  });

  it("of any other slip in a line", async () => {
    for (const [line, message] of Object.entries({
      "hold aprove": "There is no command hold aprove.",
      "hold approve": "HOLD_ID is missing.",
      "hold approve h1 h2": '"h2" is a word too many. Put quotes around a value that has spaces.',
      "hold list --cell --json": "--cell needs a value.",
      "hold list --cell a --cell b": "--cell is given twice.",
      "hold list --json=false": "--json takes no value.",
      "genesis --port any": "--port must be a whole number.",
      "--cell a hold list": "--cell must come after a command.",
    })) {
      await assert.rejects(read(line), { message }, line);
    }
  });

  it("and takes options in any place and either form", async () => {
    const args = { holdId: "h1", cell: "a=b", json: true };
    assert.deepEqual(await read("--network localhost --json hold show --cell=a=b h1"), args);
    assert.deepEqual(await read("code --check -x -- status"), { check: "-x", goal: "status" });
  });

  it("of the system's refusal, and of a bug, which is ours and not Hardhat's", async () => {
    const refusal = await heard(() => readdir(join(scratchDir(), "absent")).catch((error) => report(error, true)));
    assert.match(assertFailure(refusal), /^The system refused: ENOENT/);

    const bug = await heard(() => report(new TypeError("It broke."), true));
    assert.equal(assertFailure(bug), "It broke.");
    assert.match(bug.stderr, /^TypeError: It broke\.\n +at [\s\S]*This is a bug in FOGA/);
  });

  it("as the foga command, which offers none of Hardhat's commands for a project", async () => {
    const result = await scratchFoga().run(["console", "--json"]);
    assert.equal(assertFailure(result), "There is no command console.");
    assert.match(result.stderr, /Did you mean node console\?/);
  });
});
