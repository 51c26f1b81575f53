import { FogaError } from "../../core/errors.ts";
import { plainName } from "../../node/config.ts";
import { parseListen } from "../../node/entrances/http/sites.ts";
import { optionValue } from "../cell/arguments.ts";
import { claimablePort, HOST, LOCALHOST_PORT } from "../world/serve.ts";

export type QuickstartArguments = Partial<Record<"dir" | "wallet" | "name" | "listen" | "port", string>> &
  Record<"noServe" | "noTenders" | "exit" | "json", boolean>;

const NODE_PORT = 8787;

/** Refuses bad options before anything is made. A usual port that is taken gives way to a free one. */
export async function readOptions({ name, port, listen, noServe }: QuickstartArguments) {
  if (noServe && listen !== undefined) {
    throw new FogaError("--listen has no use with --no-serve.", { next: "Keep one of them." });
  }
  if (port !== undefined && !/^\d+$/.test(port.trim())) {
    throw new FogaError("--port is not a number.", {
      next: "Give the chain's port, such as 8545, or 0 for a free one.",
    });
  }
  if (listen !== undefined) parseListen(listen);

  return {
    name: optionValue("--name", plainName, name) ?? "quick",
    port: await (port === undefined ? usualOrFree(LOCALHOST_PORT) : claimablePort(Number(port))),
    listen: listen ?? `${HOST}:${await usualOrFree(NODE_PORT)}`,
  };
}

export const usualOrFree = (usual: number) => claimablePort(usual).catch(() => claimablePort(0));
