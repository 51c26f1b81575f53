import { VERSION } from "../../core/version.ts";
import plugin from "../plugin.ts";
import { columns } from "../terminal.ts";

const SHOWN_ELSEWHERE = ["quickstart", "ignition"];

/** Our commands and groups, and our subcommands of Hardhat's own. */
function commands(): string[][] {
  const tasks = (plugin.tasks ?? []).filter(({ id }) => !SHOWN_ELSEWHERE.includes(id[0] ?? ""));
  const isListed = ({ id }: { id: string[] }) =>
    id.length === 1 || (id.length === 2 && !tasks.some((group) => group.id.join() === id[0]));
  return tasks.filter(isListed).map(({ id, description }) => [`  foga ${id.join(" ")}`, description ?? ""]);
}

export const HELP = `FOGA ${VERSION}: an identity, a guarded account, skills and paid work on Ethereum for an AI agent.

Start here:
  foga quickstart    A local chain and a live cell, with paid work waiting for your MCP client

Commands:
${columns([
  ...commands(),
  ["  foga node", "Start a local chain, which --network localhost reaches"],
  ["  foga keystore", "Keep keys and endpoints encrypted"],
]).join("\n")}

Add --help to a command for its options and subcommands, or --json for output that a program can read.`;
