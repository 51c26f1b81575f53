import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { NetworkHooks } from "hardhat/types/hooks";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { EthereumProvider } from "hardhat/types/providers";
import { FogaError } from "../../core/errors.ts";
import { networkOf } from "./network.ts";

export const HOST = "127.0.0.1";
export const LOCALHOST_PORT = 8545;

/** Starts the in-process chain behind a JSON-RPC server, and connects to it as the `localhost` network. */
export async function serveChain(hre: HardhatRuntimeEnvironment, wantedPort: number) {
  const port = await claimablePort(wantedPort);
  const { server, provider } = await createChainServer(hre, port);
  await server.listen();

  const url = `http://${HOST}:${port}`;
  return {
    url,
    // On any other port it is not what `--network localhost` reaches, so that network's files are left alone.
    network: port === LOCALHOST_PORT ? networkOf(hre, "localhost") : networkOf(hre),
    connect: () => hre.network.create({ network: "localhost", override: { url } }),
    /** The same chain, without HTTP in between. */
    provider,
    stop: () => server.close(),
    stopped: () => server.afterClosed(),
  };
}

/** Hardhat's server keeps its chain to itself, but a hook sees the connection being made. */
async function createChainServer({ hooks, network, globalOptions }: HardhatRuntimeEnvironment, port: number) {
  const made = Promise.withResolvers<EthereumProvider>();
  const handlers: Partial<NetworkHooks> = {
    async newConnection(context, next) {
      const connection = await next(context);
      made.resolve(connection.provider);
      return connection;
    },
  };
  hooks.registerHandlers("network", handlers);
  const server = await network
    .createServer(globalOptions.network || undefined, HOST, port)
    .finally(() => hooks.unregisterHandlers("network", handlers));
  return { server, provider: await made.promise };
}

/** The port if it is free, and for 0 any free one. Hardhat's server would end the process with a stack trace. */
export async function claimablePort(wanted: number): Promise<number> {
  const probe = createServer();
  try {
    await once(probe.listen(wanted, HOST), "listening");
  } catch (error) {
    throw new FogaError(`Port ${wanted} cannot be used (${(error as NodeJS.ErrnoException).code}).`, {
      next: "Stop what is listening there, or choose another with --port.",
    });
  }
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
