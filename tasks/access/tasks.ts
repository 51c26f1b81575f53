import { emptyTask, task } from "hardhat/config";
import { cellOption, forkOption, walletOption } from "../cell/options.ts";
import { jsonFlag, optional } from "../options.ts";

const keyTask = (name: string, description: string) =>
  task(["node", "key", name], description).addOption(cellOption).addOption(forkOption).addFlag(jsonFlag);

export default [
  emptyTask(["node", "key"], "Manage a cell's API keys. A change holds at once, also in a running node").build(),

  keyTask("new", "Make an API key, and print it this once")
    .addOption(optional("id", "The key's name: letters, digits, _ and -"))
    .addOption(optional("level", "What it may do: read, build or act (default: act)"))
    .addOption(optional("visibility", "What it may see: public, caller or operator (default: caller)"))
    .addOption(optional("note", "Whom or what it is for"))
    .setAction(() => import("./key-new-task.ts"))
    .build(),

  keyTask("list", "List the API keys, without their secrets")
    .setAction(() => import("./key-list-task.ts"))
    .build(),

  keyTask("revoke", "Revoke an API key")
    .addOption(optional("id", "The key's name"))
    .setAction(() => import("./key-revoke-task.ts"))
    .build(),

  task(["wallet", "sign"], "Print a FOGA-EIP712 header for calling a cell: a session, or with --path one request")
    .addOption(optional("cell", "The file of the cell to call (default: cell.config.json)"))
    .addOption(optional("url", "The URL of a cell on this machine, instead of --cell"))
    .addOption(optional("account", "The account of the cell to call, with --chain-id, instead of --cell"))
    .addOption(optional("chainId", "The id of that account's chain"))
    .addOption(walletOption)
    .addOption(optional("role", "Whose key signs: operator, owner or guardian (default: operator)"))
    .addOption(optional("ttl", "Seconds to live (default and most: 120 for a request, 600 for a session)"))
    .addOption(optional("agentId", "The signer's ERC-8004 agent, for a cell that grants by agent"))
    .addOption(optional("method", "The request's method"))
    .addOption(optional("path", "The request's path, with its query"))
    .addOption(optional("body", "The request's body, exactly as it will be sent"))
    .addOption(optional("bodyFile", "A file that holds the body, instead of --body"))
    .addFlag(jsonFlag)
    .setAction(() => import("./sign-task.ts"))
    .build(),
];
