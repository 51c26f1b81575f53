import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { openChain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { saveJson } from "../../core/files.ts";
import World from "../../ignition/modules/World.ts";
import { walletDir } from "../../node/keys/wallet.ts";
import { command } from "../terminal.ts";
import { bookOf } from "../world/books.ts";
import { ignite } from "../world/ignite.ts";
import { networkOf } from "../world/network.ts";
import { serveChain } from "../world/serve.ts";
import { claimFolder, folderAt } from "./folder.ts";
import { type QuickstartArguments, readOptions } from "./options.ts";
import { provideWallet } from "./wallet.ts";

export default (args: QuickstartArguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    if (!networkOf(hre).isEphemeral) {
      throw new FogaError("The quickstart starts a chain of its own.", { next: "Run it without --network." });
    }
    const { name, port, listen } = await readOptions(args);
    const folder = folderAt(args.dir);
    const walletAt = walletDir({ wallet: args.wallet });

    const release = await claimFolder(folder, walletAt);
    let served: Awaited<ReturnType<typeof serveChain>> | undefined;
    try {
      const wallet = await provideWallet(terminal, walletAt, hre);
      served = await serveChain(hre, port);
      const { url: rpc, provider } = served;
      const endpoints = [{ name: "quickstart", request: provider.request.bind(provider) }] as const;

      terminal.line(`Deploying a world on a new local chain, at ${rpc}...`);
      // The node's code is loaded while the chain works.
      const [contracts, { runCell }] = await Promise.all([ignite(provider, World), import("./run.ts")]);
      const chain = await openChain({ endpoints });
      const book = await bookOf(chain, "quickstart", contracts);
      await saveJson(folder.world, book);

      await runCell(terminal, { ...args, name, listen, folder, wallet, rpc, endpoints, chain, book });
    } finally {
      await served?.stop();
      await release();
    }
  });
