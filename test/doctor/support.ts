import { writeFileSync } from "node:fs";
import { join } from "node:path";
import hre from "hardhat";
import { openChain } from "../../core/chain/chain.ts";
import World from "../../ignition/modules/World.ts";
import { bookOf, withDeployments } from "../../tasks/world/books.ts";
import { ignite } from "../../tasks/world/ignite.ts";
import { serveChain } from "../../tasks/world/serve.ts";
import { scratchDir } from "../support/files.ts";

/** A world on a chain that other processes can reach, with the book that a deployment leaves. */
export async function serveWorld(ignitionModule = World) {
  const { url, provider, stop } = await serveChain(hre, 0);
  const rpc = (method, ...params) => provider.request({ method, params });
  const deploymentDir = scratchDir();
  const contracts = await ignite(provider, ignitionModule, { deploymentDir });
  const open = (request = (asked) => provider.request(asked)) => openChain({ endpoints: [{ name: "test", request }] });
  const chain = await open();
  const book = await bookOf(chain, "test", await withDeployments(chain, contracts, deploymentDir));
  return { url, provider, rpc, chain, open, book, bookPath: saved(book), stop };
}

/** The path of a new file with this text or JSON in it. */
export function saved(content) {
  const path = join(scratchDir(), "file.json");
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

/** The same hexadecimal text, but for the byte at this offset. */
export function withByteChanged(code, offset) {
  const at = 2 + offset * 2;
  return code.slice(0, at) + (code.slice(at, at + 2) === "00" ? "01" : "00") + code.slice(at + 2);
}
