import { readFile } from "node:fs/promises";
import { z } from "zod";
import { openModel } from "../../agent/models/open.ts";
import { replaceFile } from "../../core/files.ts";
import { commandLine } from "../../core/formats/command-line.ts";
import { withValues } from "../../core/formats/json-file.ts";
import { cardOf, cardSchema } from "../../features/documents/card.ts";
import { FEATURES } from "../../features/index.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { type Catalog, createCatalog } from "../../node/catalog/catalog.ts";
import type { Cell } from "../../node/cell.ts";
import { walletKey } from "../../node/keys/wallet.ts";
import { openCell } from "../../node/open.ts";
import type { RunningNode } from "../../node/run.ts";
import { printCard } from "../documents/card-task.ts";
import { PROGRAM } from "../invocation.ts";
import { type Guide, printGuide, saveGuide, stdioCommandOf } from "../mcp/connect.ts";
import { createLog } from "../node/log.ts";
import { runCell } from "../node/run.ts";
import { settingsOf } from "../node/run-task.ts";
import { serveCell } from "../node/serve.ts";
import { untilStopped } from "../node/signals.ts";
import { printShortAdvice } from "../preflight/advice.ts";
import type { Terminal } from "../terminal.ts";
import type { Joining } from "./birth.ts";
import { setUp } from "./set-up.ts";

/** Takes a born cell, on its operator's key alone, to where it earns, and keeps it there until it is stopped. */
export async function runJoined(terminal: Terminal, joining: Joining): Promise<void> {
  const { options, folder, wallet, endpoints } = joining;
  if (options.publicUrl !== undefined) {
    const changes = { "runtime.http.publicUrl": options.publicUrl };
    await replaceFile(folder.cell, withValues(await readFile(folder.cell, "utf8"), changes));
  }

  const keys = { operator: await walletKey(wallet.dir, "operator") };
  const log = options.noServe ? undefined : createLog();
  const cell = await openCell({ configPath: folder.cell, keys, features: FEATURES, endpoints, log });
  const catalog = createCatalog(cell, FEATURES);
  let node: RunningNode | undefined;
  try {
    await setUp(terminal, catalog, joining);
    const apiKey = await provideApiKey(cell, joining);
    node = await start(catalog, joining);
    const stopped = node && untilStopped();
    await introduce(terminal, cell, joining, node?.url ? { url: node.url, apiKey } : undefined);
    await stopped;
  } finally {
    await node?.stop();
    await catalog.idle();
    await cell.close();
  }
}

/** It is made once. A key that its owner has revoked stays revoked. */
async function provideApiKey({ store }: Cell, { folder }: Joining): Promise<string | undefined> {
  const keys = apiKeys(store);
  const { apiKey } = folder.record;
  if (apiKey !== undefined) return (await keys.verify(apiKey)) && apiKey;

  // An interrupted run can have made one that nobody ever saw.
  if ((await keys.list()).some(({ id }) => id === "join")) await keys.revoke("join");
  await folder.note({ apiKey: await keys.create({ id: "join", note: "Made by foga join" }) });
  return folder.record.apiKey;
}

async function start(catalog: Catalog, { options }: Joining): Promise<RunningNode | undefined> {
  const { listen, noServe, serveOnly } = options;
  if (noServe) return undefined;
  if (serveOnly) return serveCell(catalog, { listen });
  const model = await openModel(settingsOf(options, catalog.cell.config.runtime.model), process.env);
  return runCell(catalog, { model, listen });
}

/** The API key is never printed, since a service's output goes to a log. */
async function introduce(terminal: Terminal, cell: Cell, { options, folder, wallet }: Joining, http: Guide["http"]) {
  // A URL that came from Hardhat's configuration is not in the cell's file.
  const reach = cell.config.rpc === undefined && options.network ? ["--network", options.network] : [];
  const onCell = (task: string) => `${PROGRAM} ${commandLine(["cell", task, "--cell", folder.cell, ...reach])}`;
  const stdio = stdioCommandOf(folder.cell, { wallet: wallet.dir, isServed: http !== undefined });
  const guide = {
    name: cell.config.name,
    folder,
    http,
    stdio: { ...stdio, args: [...stdio.args, ...reach] },
    lifetime: "These settings hold for as long as the cell does. Those for HTTP need its node running.",
    facts: [["File", folder.cell], ["Wallet", wallet.dir], ...(http ? [["Node", http.url]] : [])],
    prompt: "How is my FOGA cell doing, and which open tenders could it take?",
    commands: { "See how the cell is doing": onCell("cell_status"), "See what it has earned": onCell("earnings") },
  };
  await saveGuide(guide);

  const card = await cardOf(cell, folder.world);
  terminal.line();
  printCard(terminal, card);
  printGuide(terminal, guide);
  terminal.line();
  await printShortAdvice(terminal, { configPath: folder.cell, wallet: wallet.dir });
  terminal.line(
    http
      ? "Leave this running. Ctrl+C stops it, and the same command starts it again."
      : "It is not running. Leave out --no-serve to start it.",
  );

  // One line, since whoever started the node reads it while the node runs.
  const started = {
    cell: folder.cell,
    url: http?.url ?? null,
    connect: folder.summary,
    card: z.encode(cardSchema, card),
  };
  if (options.json) console.log(JSON.stringify(started));
}
