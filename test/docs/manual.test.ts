import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { draftCell, editFile, serveProvider } from "../support/cell.ts";
import { freePort } from "../support/project.ts";
import { blocksOf, commandsOf } from "./pages.ts";
import { openTerminal } from "./terminal.ts";

describe("a reader who types the manual's commands", () => {
  const terminal = openTerminal();
  const { home, fill, run, follow } = terminal;
  const cellPath = join(home, "cell.config.json");
  const cellFile = () => JSON.parse(readFileSync(cellPath, "utf8"));
  let chain, rpc;

  before(async () => {
    const draft = await draftCell();
    ({ chain } = draft);
    copyFileSync(draft.worldPath, join(home, "world.json"));
    rpc = await serveProvider(chain.provider);
    fill["https://your.endpoint"] = rpc.url;
  });
  after(() => terminal.close().then(rpc.close));

  it("makes a cell that lasts, and serves it", async () => {
    const steps = commandsOf("docs/quickstart.md", "A cell that lasts");
    const serve = steps.pop();
    for (const step of steps) await run(step);
    await terminal.start(`${serve} --listen 127.0.0.1:${await freePort()}`, "mine is served at");
  });

  it("opens and closes groups of tools", async () => {
    await follow("docs/cells.md", "Tool groups");
    assert.deepEqual(cellFile().groups, ["swarms"]);
  });

  it("grants a lease and revokes it", async () => {
    const [request, grant, revoke] = commandsOf("docs/governance.md", "Leases");
    const HOLD = /\bh[0-9a-f]{12}\b/;
    [fill[HOLD.exec(grant)]] = HOLD.exec(await run(request));
    assert.match(await run(grant), /released/);
    await run(revoke);
    assert.match(await run("foga lease list"), /status +revoked/);
  });

  it("keeps a claim in memory, and copies the space", async () => {
    const [, , , , context] = await follow("docs/memory.md", "Use it");
    assert.match(context, /Acme promises prompt payment/);
  });

  it("seals the record, and has it verified", async () => {
    const { guardian } = cellFile().identity;
    Object.assign(fill, { "0xGUARDIAN": guardian, "their-copy.json": "*seal*.json" });
    const [, verified, , audited] = await follow("docs/audit.md", "The sealed record");
    for (const verdict of [verified, audited]) assert.match(verdict, /intact/);
  });

  it("opens a token, reads the books, and withdraws", async () => {
    const [dollar, { identity }] = [await chain.deployMock("DollarToken"), cellFile()];
    await chain.wallets[1].actor.send("mint", { mint: dollar.call("mint", [identity.account, 5_000_000n]) });
    const [{ body }] = blocksOf("docs/money.md").filter(({ language }) => language === "json");
    editFile(cellPath, JSON.parse(`{${body.replace("0x...", dollar.address)}}`));

    const [, , withdrawn] = await follow("docs/money.md", "Tokens, books and withdrawals");
    assert.match(withdrawn, /sent +5 USDC/);
  });

  it("backs the running node up, and restores it", async () => {
    const [backUp, restore] = commandsOf("docs/backups.md");
    await run(backUp);
    await terminal.close();
    await run("rm -r cell.sqlite*");
    assert.match(await run(restore), /^Restored \d+ rows/m);
  });
});
