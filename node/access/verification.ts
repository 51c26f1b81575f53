import { type Address, encodeFunctionData, type Hex, hashTypedData, keccak256, pad, recoverAddress } from "viem";
import { unlessReverted } from "../../core/chain/revert.ts";
import type { Cell } from "../cell.ts";
import { type Envelope, kindOf, MAX_LIFE_SECONDS, typedDataOf, unixNow } from "./envelope.ts";
import { badCredential } from "./rejection.ts";

/** A request as it arrived, with its query in `path`. */
export type Arrival = { method: string; path: string; body: Uint8Array };

export const MAX_CLOCK_LEAD_SECONDS = 60;

/** The whole word is compared, since a contract that echoes its input also begins with these four bytes. */
const ERC1271_VALID = pad("0x1626ba7e", { dir: "right" });
const ERC1271_GAS = 1_000_000n;

export const expired = () => badCredential("The signature has expired. Sign again.");

/** Refuses an envelope unless it is in date, made for this request and this cell, and its signer's own. */
export async function verifyEnvelope(cell: Cell, envelope: Envelope, arrival: Arrival): Promise<void> {
  assertInDate(envelope);
  if (envelope.request) assertBound(envelope.request, arrival);

  const { signer, signature } = envelope;
  const hash = hashTypedData(typedDataOf({ chainId: cell.chain.id, account: cell.address }, envelope));
  const recovered = await recoverAddress({ hash, signature }).catch(() => undefined);
  if (recovered === signer || (await contractAccepts(cell, signer, hash, signature))) return;
  throw badCredential(`The signature is not one by ${signer} for the cell ${cell.address} on chain ${cell.chain.id}.`);
}

function assertInDate(envelope: Envelope): void {
  const { issuedAt, expiresAt } = envelope;
  const kind = kindOf(envelope);
  const life = expiresAt - issuedAt;
  if (life <= 0 || life > MAX_LIFE_SECONDS[kind]) {
    throw badCredential(`A signed ${kind} lives 1 to ${MAX_LIFE_SECONDS[kind]} seconds, and this one ${life}.`);
  }
  if (issuedAt > unixNow() + MAX_CLOCK_LEAD_SECONDS) {
    throw badCredential("The signature is dated in the future. Check your clock, and count in seconds.");
  }
  if (expiresAt < unixNow()) throw expired();
}

function assertBound(signed: NonNullable<Envelope["request"]>, { method, path, body }: Arrival): void {
  if (signed.method.toUpperCase() !== method) throw badCredential("The signature is for another method.");
  if (signed.path !== path) throw badCredential("The signature is for another path. The query is part of it.");
  if (signed.bodyHash !== keccak256(body)) throw badCredential("The signature is for another body.");
}

/** Whether a contract takes this for its own signature (ERC-1271). */
export async function contractAccepts({ chain, account }: Cell, signer: Address, hash: Hex, signature: Hex) {
  const data = encodeFunctionData({ abi: account.abi, functionName: "isValidSignature", args: [hash, signature] });
  await chain.pin.poll();
  return (await unlessReverted(chain.reader.call({ to: signer, data, gas: ERC1271_GAS }))) === ERC1271_VALID;
}
