import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cacheDir } from "../../core/places.ts";
import { editFile } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { send } from "../support/http.ts";
import { FOGA } from "../support/program.ts";
import { freePort, startProcess } from "../support/project.ts";

const TUTORIAL = readFileSync(new URL("../../docs/sell-your-first-skill.md", import.meta.url), "utf8");

/** Each fenced block, with the words before it and the lines of a `text` block that follows it. */
const stepsIn = (page) =>
  [...page.matchAll(/(?<prose>.*?)```(?<language>\w+)\n(?<body>.*?)```\n(\n```text\n(?<shown>.*?)\n```\n)?/gs)].map(
    ({ groups: { shown, ...step } }) => ({ ...step, shown: shown?.split("\n") ?? [] }),
  );

/** The commands of a block, each as the words that a shell would pass on. */
function commandsIn(body, home) {
  const commands = body
    .replaceAll("\\\n", "")
    .replace(/#.*/g, "")
    .split(/^foga /m)
    .slice(1);
  const wordsOf = (command) => [...command.matchAll(/'([^']*)'|"([^"]*)"|\S+/g)];
  return commands.map((command) => wordsOf(command).map(([word, a, b]) => a ?? b ?? word.replace(/^~/, home)));
}

describe("the tutorial", () => {
  const running = [];
  after(async () => {
    for (const program of running.reverse()) await program.stop();
  });

  it("sells a skill to a second cell, by the commands on its page", async function () {
    this.timeout(240_000);
    const [cwd, home] = [scratchDir(), scratchDir()];
    const env = { FOGA_HOME: join(home, ".foga"), FOGA_CACHE_DIR: cacheDir() };
    const [chainPort, nodePort] = [await freePort(), await freePort()];
    const page = TUTORIAL.replace(/\b(8545|8787)\b/g, (port) => (port === "8545" ? chainPort : nodePort));
    let printed = "";

    async function isPaid() {
      const { body } = await send(`http://127.0.0.1:${nodePort}`, "/api/tender_inspect?tokenId=1");
      return body.output?.completions === "1";
    }

    async function run(words, { body, shown }) {
      const hash = /packageHash +(0x\w+)/.exec(printed)?.[1];
      const program = startProcess([FOGA, ...words.map((word) => word.replace("<packageHash>", hash))], cwd, env);
      if (body.includes("# keeps running")) return running.push(await program.ready(shown[0]));

      const { code, stdout, stderr } = await program.ended;
      assert.equal(code, 0, `foga ${words.join(" ")}\n${stdout}${stderr}`);
      for (const line of shown) assert.ok(stdout.includes(line), `expected ${line} in:\n${stdout}`);
      printed = stdout;
    }

    for (const step of stepsIn(page)) {
      const { prose, language, body } = step;
      const [, verb, file] = /(Put this in|Add this to) `([^`]+)`/.exec(prose) ?? [];
      if (prose.includes("Once the tender is paid")) while (!(await isPaid())) await sleep(1500);

      if (language === "sh") for (const words of commandsIn(body, home)) await run(words, step);
      else if (verb === "Add this to") editFile(join(cwd, file), JSON.parse(body));
      else writeFileSync(join(cwd, file), body);
    }
    assert.ok(await isPaid());
  });
});
