import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { type Address, type Hex, hashMessage, recoverAddress } from "viem";
import { createSiweMessage } from "viem/siwe";
import { unixNow } from "../../node/access/envelope.ts";
import { consumeNonce } from "../../node/access/nonces.ts";
import { Rejection } from "../../node/access/rejection.ts";
import { contractAccepts } from "../../node/access/verification.ts";
import type { Cell } from "../../node/cell.ts";
import { allowsHost } from "../../node/entrances/http/sites.ts";
import { markOf } from "./passes.ts";

const CHALLENGE_SECONDS = 300;

/** The message has no form for an IPv6 address, or for a name without a dot. */
const SIGNABLE_SITE = /^https?:\/\/(localhost|[\d.]+|[a-z\d.-]+\.[a-z]{2,})(:\d+)?$/;

/** The nonce is the node's own mark on the rest, so strangers can ask for any number and nothing is kept. */
type Challenge = { signer: Address; salt: string; issuedAt: number; nonce: string };

/** The chain is asked, so a key that has lost its role is out at once. */
export async function requireRole({ chain, account }: Cell, signer: Address): Promise<void> {
  await chain.pin.poll();
  const holders = await Promise.all([account.read("owner"), account.read("guardian")]);
  if (!holders.includes(signer)) throw new Rejection(401, `${signer} is neither this cell's owner nor its guardian.`);
}

/** Sign-in with Ethereum (ERC-4361), whose message a wallet checks against the page that asks. */
export function createSignIn(cell: Cell) {
  const { config, chain, store } = cell;
  // A bare address could be anyone's, and a page there could pass our challenge on as its own.
  const isOurName = allowsHost(config.runtime.http, false);

  const nonceOf = async (site: URL, { signer, salt, issuedAt }: Omit<Challenge, "nonce">) =>
    createHmac("sha256", await markOf(store))
      .update(`${site.origin} ${signer} ${issuedAt} ${salt}`)
      .digest("hex")
      .slice(0, 32);

  const messageOf = (site: URL, { signer, issuedAt, nonce }: Challenge) =>
    createSiweMessage({
      version: "1",
      scheme: site.protocol.slice(0, -1),
      domain: site.host,
      uri: `${site.origin}/console`,
      address: signer,
      chainId: chain.id,
      statement: `Open the console of the cell ${config.name} (${cell.address}). This approves nothing.`,
      nonce,
      issuedAt: new Date(issuedAt * 1000),
      expirationTime: new Date((issuedAt + CHALLENGE_SECONDS) * 1000),
    });

  return {
    async challenge(site: URL, signer: Address) {
      if (!isOurName(site.host) || !SIGNABLE_SITE.test(site.origin)) {
        const ways = "Open it at localhost, or at runtime.http.publicUrl, or use a link.";
        throw new Rejection(403, `A wallet cannot sign in at ${site.host}. ${ways}`);
      }
      await requireRole(cell, signer);

      const fresh = { signer, salt: randomBytes(16).toString("hex"), issuedAt: unixNow() };
      const challenge = { ...fresh, nonce: await nonceOf(site, fresh) };
      return { challenge, message: messageOf(site, challenge) };
    },

    /** Uses the challenge up, if this is its signer's answer. */
    async verify(site: URL, challenge: Challenge, signature: Hex): Promise<void> {
      const { signer, nonce, issuedAt } = challenge;
      if (!timingSafeEqual(Buffer.from(nonce), Buffer.from(await nonceOf(site, challenge)))) {
        throw new Rejection(401, `This node made no such challenge for ${site.origin}. Sign in again.`);
      }
      await requireRole(cell, signer);

      const hash = hashMessage(messageOf(site, challenge));
      const recovered = await recoverAddress({ hash, signature }).catch(() => undefined);
      if (recovered !== signer && !(await contractAccepts(cell, signer, hash, signature))) {
        throw new Rejection(401, `This is not the signature of ${signer} on the challenge.`);
      }
      await consumeNonce(
        store,
        { signer, nonce: `0x${nonce}`, issuedAt, expiresAt: issuedAt + CHALLENGE_SECONDS },
        "granted",
      );
    },
  };
}
