import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { formatEther, formatGwei } from "viem";
import { inEther, sum } from "../../core/amounts.ts";
import { openChain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { mayExist } from "../../core/store/location.ts";
import { IN_MEMORY } from "../../core/store/sqlite.ts";
import { openStore } from "../../core/store/store.ts";
import { PROGRAM } from "../invocation.ts";
import { networkOn } from "../networks/fork.ts";
import { columns, command, EXIT, type Terminal } from "../terminal.ts";
import { endpointOf, networkOf } from "../world/network.ts";
import { findWorld } from "../world/provide.ts";
import { choice } from "./options.ts";
import { type Preflight, preflightGenesis } from "./preflight.ts";
import { storePathOf } from "./records.ts";
import { STEPS } from "./steps.ts";
import { inWords } from "./terms.ts";

type Arguments = { until: string; store?: string; world?: string; json: boolean };

export default async function preflightTask(args: Arguments, hre: HardhatRuntimeEnvironment) {
  const isReady = await command(args.json, async (terminal) => {
    const until = choice("--until", args.until, STEPS);
    const network = networkOf(hre);
    const chain = await openChain({ endpoints: [endpointOf(await hre.network.create())] });
    const book = await findWorld(chain, network, args.world);
    if (book === undefined) {
      throw new FogaError(`The network ${network.name} has no world to look at.`, {
        next: `Name another with --network. Here, \`${PROGRAM} genesis\` deploys one and needs no preparing.`,
      });
    }

    const path = args.store ?? storePathOf(networkOn(chain, network));
    const store = await openStore(mayExist(path) ? path : IN_MEMORY);
    const found = await preflightGenesis(chain, book, store, until).finally(store.close);
    print(terminal, found);
    terminal.document(found);
    return found.problems.length === 0;
  });
  if (!isReady) process.exitCode = EXIT.notReady;
}

function print(terminal: Terminal, found: Preflight): void {
  const { steps, tariff, treasury, escrow, waits, problems } = found;
  const ether = (wei: bigint) => Number(formatEther(wei)).toFixed(6);

  const [heading = "", ...rows] = columns([
    ["Role", "Address", "Holds (ETH)", "Floor (ETH)"],
    ...found.roles.map(({ role, address, balance, floor }) => [role, address, ether(balance), ether(floor)]),
  ]);
  terminal.line([heading, "bold"]);
  for (const row of rows) terminal.line(row);

  const parts = `${ether(treasury.ownGas)} its own gas, ${ether(treasury.topUps)} the others', ${ether(treasury.gifts)} capital and rewards`;
  const priceSource = tariff.setBy === "quote" ? "the chain's quote" : "the floor, FOGA_FEE_FLOOR_GWEI";
  const facts = [
    ["World", found.worldId],
    ["To play", steps.join(" ") || "nothing"],
    ["W must hold", `${inEther(treasury.needs)} (${parts})`],
    ["Price", `${formatGwei(tariff.price)} gwei, set by ${priceSource}`],
    ["Gas", `${tariff.gasFactor} times the local chain's, by this chain's estimate`],
    ["Escrow's admin", escrow.isOurs ? "W" : `${escrow.admin}, so W deploys an escrow of its own`],
    ["Backing registry", found.backingRegistry ?? "none"],
    ["Proving keys", found.provingKeys ?? "none"],
    ["Waits", waits.length > 0 ? `${inWords(sum(waits.map(({ seconds }) => seconds)))} in all` : "none"],
    ...waits.map(({ step, seconds, reason }) => ["", `${step}: ${inWords(seconds)} for ${reason}`]),
  ];
  terminal.line();
  for (const row of columns(facts)) terminal.line(row);

  terminal.line();
  for (const { message, next = "" } of problems) terminal.line([`✗ ${message}`, "red"], ` ${next}`);
  if (problems.length === 0) terminal.line(["Ready. Nothing was sent.", "green"]);
}
