import { once } from "node:events";
import { createServer } from "node:net";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { networkOf } from "./network.ts";

const HOST = "127.0.0.1";
const LOCALHOST_PORT = 8545;

/** Starts the in-process chain behind a JSON-RPC server, and connects to it as the `localhost` network. */
export async function serveChain(hre: HardhatRuntimeEnvironment, port: number) {
  await assertFree(port);
  const server = await hre.network.createServer(hre.globalOptions.network || undefined, HOST, port);
  await server.listen();

  const url = `http://${HOST}:${port}`;
  return {
    url,
    // On any other port it is not what `--network localhost` reaches, so that network's files are left alone.
    network: port === LOCALHOST_PORT ? networkOf(hre, "localhost") : networkOf(hre),
    connection: await hre.network.create({ network: "localhost", override: { url } }),
    stop: () => server.close(),
    stopped: () => server.afterClosed(),
  };
}

/** Hardhat's server ends the process with a stack trace when its port is taken. */
async function assertFree(port: number): Promise<void> {
  const probe = createServer().listen(port, HOST);
  await once(probe, "listening").catch((error: NodeJS.ErrnoException) => {
    throw new FogaError(`Port ${port} cannot be used (${error.code}).`, {
      next: "Stop what is listening there, or choose another with --port.",
    });
  });
  await once(probe.close(), "close");
}
