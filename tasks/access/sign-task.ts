import { readFile } from "node:fs/promises";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { decodeEnvelope } from "../../node/access/envelope.ts";
import { signRequest } from "../../node/access/signing.ts";
import { address, integer } from "../../node/fields.ts";
import { ROLES } from "../../node/keys/roles.ts";
import { optionValue } from "../cell/arguments.ts";
import { command, createTerminal } from "../terminal.ts";
import { requireKey } from "../wallet/keys.ts";
import { calleeOf, localUrl } from "./callee.ts";

const WHOLE = "must be a whole number above zero";
const positive = z.coerce.number(WHOLE).int(WHOLE).positive(WHOLE);
const role = z.string().trim().toLowerCase().pipe(z.enum(ROLES, "must be operator, owner or guardian"));

type RequestArguments = Partial<Record<"method" | "path" | "body" | "bodyFile", string>>;
type Options = "cell" | "url" | "account" | "chainId" | "wallet" | "role" | "ttl" | "agentId";
type Arguments = RequestArguments & Partial<Record<Options, string>> & { json: boolean };

export default function sign(args: Arguments, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const ttl = optionValue("--ttl", positive, args.ttl);
    const agentId = optionValue("--agent-id", integer, args.agentId);
    const request = await requestOf(args);
    const cell = await calleeOf({
      cell: args.cell,
      url: optionValue("--url", localUrl, args.url),
      account: optionValue("--account", address, args.account),
      chainId: optionValue("--chain-id", positive, args.chainId),
    });
    const signer = await requireKey(optionValue("--role", role, args.role) ?? "operator", args, hre);

    const authorization = await signRequest({ signer, cell, request, ttl, agentId });
    const { issuedAt, expiresAt } = decodeEnvelope(authorization.replace(/^\S+ /, ""));

    // The header is alone on stdout, so that a shell can hand it to curl.
    createTerminal(true).line(
      `Signed ${request ? "one request" : "a session"} as ${signer.address}, for ${expiresAt - issuedAt} s, `,
      `to the cell ${cell.account} on chain ${cell.chainId}.`,
    );
    if (args.json) terminal.document({ authorization, signer: signer.address, ...cell, expiresAt });
    else terminal.line(`Authorization: ${authorization}`);
  });
}

async function requestOf({ method, path, body, bodyFile }: RequestArguments) {
  if ([method, path, body, bodyFile].every((part) => part === undefined)) return undefined;
  if (method === undefined || path === undefined || (body !== undefined && bodyFile !== undefined)) {
    throw new FogaError("A request is --method and --path, with --body or --body-file if it has a body.", {
      next: "Give those, or none of them to sign a session.",
    });
  }
  if (bodyFile === undefined) return { method, path, body };

  const bytes = await readFile(bodyFile).catch(({ code }: NodeJS.ErrnoException) => {
    throw new FogaError(`${bodyFile} cannot be read (${code}).`, { next: "Check --body-file." });
  });
  return { method, path, body: bytes };
}
