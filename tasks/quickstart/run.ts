import type { Chain } from "../../core/chain/chain.ts";
import type { Endpoints } from "../../core/chain/endpoints.ts";
import { stringify } from "../../core/formats/json.ts";
import type { Book } from "../../core/world/book.ts";
import { FEATURES } from "../../features/index.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { openCell } from "../../node/open.ts";
import type { RunningNode } from "../../node/run.ts";
import { printGuide, saveGuide, stdioCommandOf } from "../mcp/connect.ts";
import { createLog } from "../node/log.ts";
import { untilStopped } from "../node/signals.ts";
import { printShortAdvice } from "../preflight/advice.ts";
import type { Terminal } from "../terminal.ts";
import { bearWithStanding, openForWork } from "./cell.ts";
import type { Folder } from "./folder.ts";
import type { QuickstartArguments } from "./options.ts";
import { httpTrials, judge, stdioTrial } from "./self-test.ts";
import { guideOf, type Summary } from "./summary.ts";
import { postTenders } from "./tenders.ts";
import type { Wallet } from "./wallet.ts";

type Run = Omit<QuickstartArguments, "wallet"> & {
  name: string;
  listen: string;
  folder: Folder;
  wallet: Wallet;
  rpc: string;
  endpoints: Endpoints;
  chain: Chain;
  book: Book;
};

/** Takes a new world to a served and tested cell, and keeps that running. */
export async function runCell(terminal: Terminal, run: Run): Promise<void> {
  const { name, listen, folder, wallet, rpc, endpoints } = run;
  const { owner, operator } = wallet.keys;
  const configPath = folder.cell;

  terminal.line(`Giving the cell ${name} an account, an identity and standing...`);
  const file = { configPath, name, rpc, listen, world: folder.world, roles: wallet.addresses };
  const account = await bearWithStanding(run.chain, run.book, { ...file, owner, endpoints });

  // It takes longer to start than all that follows, so even the server's code is loaded meanwhile.
  const stdio = stdioCommandOf(folder.cell, { wallet: wallet.dir, isServed: !run.noServe });
  const overStdio = stdioTrial({ ...stdio, args: [...stdio.args, ...(run.noServe ? ["--no-watch"] : [])] });
  const { serveCell } = await import("../node/serve.ts");

  const log = createLog(folder.log);
  const cell = await openCell({ configPath, keys: { operator }, features: FEATURES, endpoints, log });
  const catalog = createCatalog(cell, FEATURES);
  let node: RunningNode | undefined;
  try {
    // It is served first, so that the tokens of its skills can name its URL.
    node = run.noServe ? undefined : await serveCell(catalog);
    terminal.line("Minting its skills and publishing its documents...");
    await openForWork(catalog);
    if (!run.noTenders) terminal.line("Posting two tenders as a customer...");
    const tenders = run.noTenders ? [] : await postTenders(cell);

    const apiKey = await apiKeys(cell.store).create({ id: "agent", note: "Made by the quickstart" });
    const url = node?.url ?? null;
    const passed = await judge([...(url === null ? [] : httpTrials(url, apiKey, tenders)), overStdio]);
    terminal.line(`The self-test passed: ${passed.join(", ")}.`);

    await conclude(terminal, run, { folder, name, account, rpc, url, apiKey, stdio, tenders });
  } finally {
    await node?.stop();
    await Promise.all([catalog.idle(), overStdio.answer]);
    await cell.close();
  }
}

async function conclude(terminal: Terminal, { json, exit, wallet }: Run, summary: Summary): Promise<void> {
  const stopped = exit ? undefined : untilStopped();
  const guide = guideOf(summary);
  await saveGuide(guide);
  await printShortAdvice(terminal, { configPath: summary.folder.cell, wallet: wallet.dir });
  printGuide(terminal, guide);

  terminal.line();
  terminal.line(
    exit
      ? "Stopping, because of --exit. Run it without that to use the cell."
      : "Leave this running. Ctrl+C stops it, and the chain and its ether end with it.",
  );
  const { url, apiKey, rpc, folder, account, tenders } = summary;
  if (json) process.stdout.write(`${stringify({ url, apiKey, rpc, cell: folder.cell, account, tenders })}\n`);
  await stopped;
}
