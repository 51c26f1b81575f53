import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { FogaError } from "../../core/errors.ts";
import { commandLine } from "../../core/formats/command-line.ts";
import { type CellConfig, cellConfigSchema } from "../../node/config.ts";
import { loadConfig } from "../../node/config-file.ts";
import { strangeKeys } from "../../node/keys/sources.ts";
import { keyPath, readWallet, walletDir } from "../../node/keys/wallet.ts";
import { PROGRAM } from "../invocation.ts";
import { shown, type Terminal } from "../terminal.ts";

type Advice = { id: string; isOptional: boolean; title: string; why: string; how: string };

type Place = { configPath: string; wallet?: string; env?: Record<string, string | undefined> };

/** What systemd, PM2, supervisord and Kubernetes tell the processes that they start. */
const SUPERVISED = ["INVOCATION_ID", "pm_id", "SUPERVISOR_ENABLED", "KUBERNETES_SERVICE_HOST"];
const OPEN_RPC =
  /(^|\.)(publicnode\.com|drpc\.org|1rpc\.io|llamarpc\.com|sepolia\.org|base\.org|optimism\.io|arbitrum\.io)$/;

/** What applies to this cell, the weightiest first. It needs no chain and opens no key. */
export async function advise({ configPath, wallet, env = process.env }: Place): Promise<Advice[]> {
  const config = await loadConfig(configPath);
  const ownerKey = await ownerKeyPlace(config, wallet, env);
  const { publicUrl, documentsDir } = config.runtime.http;
  const { allow, standing } = config.access.signers;

  const points = [
    ownerKey && {
      id: "owner-key",
      title: "the owner's key is on this machine",
      why: "Whoever takes this machine and that key can lift every limit and take all that the cell has.",
      how: `Keep the owner's and the guardian's keys elsewhere, check your copies, and then remove ${ownerKey}.`,
    },
    {
      id: "backup",
      title: "nothing makes a backup by itself",
      why: "Without the owner's key the cell is lost. Without the store it forgets its skills, answers and spending.",
      how: "Copy the wallet and the cell's folder once, and run `foga store backup FILE` daily. The node need not stop.",
    },
    !SUPERVISED.some((name) => env[name] !== undefined) && {
      id: "supervisor",
      title: "no supervisor started this process",
      why: "A node that stays down sends no heartbeat, turns STALE and misses deadlines.",
      how: "Run `foga node serve` under systemd, PM2 or a container that restarts. It takes up where it stopped.",
    },
    isDeepStrictEqual(config.policy, cellConfigSchema.shape.policy.parse(undefined)) && {
      id: "policy",
      title: "the policy is the default",
      why: "Its budgets and its lowest reward suit a trial, and may not suit your chain's fees or your work.",
      how: `Set policy.budget and policy.tenders in ${configPath}.`,
    },
    isOpenRpc([config.rpc].flat()[0]) && {
      id: "rpc",
      title: "the endpoint is a shared one",
      why: "Open endpoints limit requests and drop old state, which can fail a skill's run.",
      how: "Set rpc to a node of your own, or to a provider's URL with your key.",
    },
    !config.identity.standing && {
      id: "standing",
      title: "the cell has no standing",
      why: "Swarms and careful demanders ask for an ERC-8419 attestation.",
      how: "Ask an issuer to attest the cell's account, and name its scheme and address in identity.standing.",
    },
    !publicUrl && {
      id: "public-url",
      title: "there is no public URL",
      why: "The cell can work on chain, but other agents cannot find and call it.",
      how: "Put a TLS proxy before the node, set runtime.http.publicUrl, and run `foga cell docs publish`.",
    },
  ];

  const options = [
    allow.length === 0 &&
      !standing && {
        id: "partners",
        title: "let partners act",
        why: "Strangers can only read, simulate and build calls.",
        how: "Give each a key with `foga node key new --id <name>`, or list its address in access.signers.allow.",
      },
    !existsSync(join(documentsDir, "manifest.json")) && {
      id: "discovery",
      title: "announce the cell's skills on chain",
      why: "Agents that search the ERC-8444 registry learn what the cell offers from its documents.",
      how: "Run `foga cell docs publish`.",
    },
    publicUrl && {
      id: "registry",
      title: "list the cell in the MCP registry",
      why: "MCP clients look for servers there.",
      how: `Publish ${join(documentsDir, "server.json")} with the registry's mcp-publisher.`,
    },
  ];

  return [
    ...points.flatMap((point) => (point ? { ...point, isOptional: false } : [])),
    ...options.flatMap((point) => (point ? { ...point, isOptional: true } : [])),
  ];
}

/** The short form, for after a cell is born or served. Advice never stands in the way of the command that gives it. */
export async function printShortAdvice(terminal: Terminal, place: Place): Promise<void> {
  const advice = await advise(place).catch((error) => (error instanceof FogaError ? [] : Promise.reject(error)));
  printTitles(terminal, advice, place.configPath);
}

export function printTitles(terminal: Terminal, advice: readonly Advice[], configPath: string): void {
  const titles = advice.filter(({ isOptional }) => !isOptional).map(({ title }) => title);
  if (titles.length === 0) return;
  terminal.line(["Before you rely on this cell: ", "yellow"], `${titles.join("; ")}.`);
  const advise = `${PROGRAM} cell advise --cell ${commandLine([shown(configPath)])}`;
  terminal.line([`\`${advise}\` says why, and what to do.`, "dim"]);
}

async function ownerKeyPlace({ identity }: CellConfig, dir: string | undefined, env: NonNullable<Place["env"]>) {
  const wallet = await readWallet(walletDir({ wallet: dir }));
  const file = wallet?.addresses.owner === identity.owner ? keyPath(wallet.dir, "owner") : undefined;
  return file && existsSync(file) ? file : strangeKeys(env).find((name) => /OWNER/i.test(name));
}

/** The same providers also sell access, and then the URL has a key in it. */
function isOpenRpc(rpc: string | undefined): boolean {
  const url = URL.parse(rpc ?? "");
  return url !== null && OPEN_RPC.test(url.hostname) && !/[\w-]{20}/.test(url.pathname + url.search);
}
