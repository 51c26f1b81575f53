import assert from "node:assert/strict";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import { describeIssues } from "../../node/fields.ts";
import COMMANDS from "../../tasks/capabilities/commands.json" with { type: "json" };
import { inputOf } from "../../tasks/capabilities/input.ts";
import { capabilityNamed } from "../../tasks/capabilities/lookup.ts";
import config from "../../tasks/command/config.ts";
import { argumentsOf, commandIn, readGlobals } from "../../tasks/command/line.ts";
import { flagOf } from "../../tasks/options.ts";
import { commandsOf, PAGES, spansOf } from "./pages.ts";

/** Where `foga` is a program, and not a user, a service or an image. Hardhat's `test` is not ours. */
const START = /(?:^(?:\w+=\S+ )*|\$\(|\bsudo -u foga |-- |^docker run [^#]* )(?:foga|npx hardhat(?! test)) /g;
const WORD = /\s*((?:<\w+>|'[^']*'|"[^"]*"|[^\s'"|>)#&;])+)/gy;

/** What the reader fills in, or the shell does. */
const PLACEHOLDER = /\.\.\.|…|^<|^\$|^0x[A-Z]+$/;

/** The words that each `foga` in a shell's command is given. */
function callsIn(command) {
  const text = command.replaceAll("\\\n", "");
  const wordsOf = (rest) => [...rest.matchAll(WORD)].map(([, word]) => word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  return [...text.matchAll(START)].map(({ 0: start, index }) => wordsOf(text.slice(index + start.length)));
}

describe("the commands that the manual shows", () => {
  let hre;
  before(async () => {
    hre = await createHardhatRuntimeEnvironment(config);
  });

  async function taskOf(words) {
    const { network = "default", leading } = readGlobals(words);
    assert.ok(network in hre.config.networks, `There is no network ${network}.`);
    return commandIn(hre.tasks.rootTasks, leading);
  }

  async function parse(words) {
    const task = await taskOf(words);
    const args = await argumentsOf(task, words);
    const [group, name] = task.id;
    if (group !== "cell" || !(name in COMMANDS)) return;

    const [capability, { options }] = [capabilityNamed(name), COMMANDS[name]];
    const open = Object.keys(args).filter((option) => PLACEHOLDER.test(args[option]));
    for (const option of open) delete args[option];
    const { error } = capability.input.safeParse(inputOf(capability, options, args));
    const isOpen = ({ path }) => open.some((option) => options[option]?.field === path[0]);
    const issues = error?.issues.filter((issue) => !isOpen(issue)) ?? [];
    assert.ok(issues.length === 0, describeIssues({ issues }));
  }

  /** Prose may leave values out, so only the names are checked. */
  async function recognize(words) {
    const known = [...(await taskOf(words)).options.keys(), "network", "help"].map(flagOf);
    for (const word of words) assert.ok(!word.startsWith("--") || known.includes(word), `There is no option ${word}.`);
  }

  async function faultsIn(calls, check) {
    const faults = [];
    for (const words of calls) await check(words).catch(({ message }) => faults.push(`${words.join(" ")}: ${message}`));
    return faults;
  }

  it("are read as a shell reads them", () => {
    assert.deepEqual(callsIn(`A=b foga cell x --y '{"a": "#"}' \\\n  "two words" | jq . # foga no`), [
      ["cell", "x", "--y", '{"a": "#"}', "two words"],
    ]);
    assert.deepEqual(callsIn('curl -H "$(foga wallet sign --body "$B")"'), [["wallet", "sign", "--body", "$B"]]);
    assert.deepEqual(callsIn("systemctl stop foga && install -o foga here"), []);
  });

  it("are held to the command line's commands and options, and to a capability's input", async () => {
    const wrong = ["foga holds list", "foga hold list --state waiting", "foga cell tender_inspect --token-id seven"];
    const [command, option, input] = await faultsIn(wrong.flatMap(callsIn), parse);
    assert.match(command, /There is no command holds\.$/);
    assert.match(option, /There is no option --state\.$/);
    assert.match(input, /seven: tokenId: /);
  });

  it("all parse, in every shell block", async () => {
    const calls = PAGES.flatMap((page) => commandsOf(page)).flatMap(callsIn);
    assert.ok(calls.length > 150, `only ${calls.length} were found`);
    assert.deepEqual(await faultsIn(calls, parse), []);
  });

  it("all exist, with their options, where the prose names them", async () => {
    const isOfGroup = (span) => hre.tasks.rootTasks.get(/^(\S+) [a-z][a-z_-]*( |$)/.exec(span)?.[1])?.subtasks.size > 0;
    const spans = PAGES.flatMap(spansOf).map((span) => (isOfGroup(span) ? `foga ${span}` : span));
    const calls = spans
      .flatMap(callsIn)
      .filter((words) => !words.some((word) => /^(X|NAME|--help|--version)$/.test(word)));
    assert.ok(calls.length > 150, `only ${calls.length} were found`);
    assert.deepEqual(await faultsIn(calls, recognize), []);
  });
});
