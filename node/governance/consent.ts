import { type Address, type Hex, hashTypedData, recoverAddress } from "viem";
import { contractAccepts } from "../access/verification.ts";
import type { Cell } from "../cell.ts";
import { Refusal } from "../gate.ts";
import type { Hold } from "./holds.ts";
import { holderOf } from "./leases.ts";

export type Verdict = "approve" | "veto";

const fields = (types: Record<string, string>) => Object.entries(types).map(([name, type]) => ({ name, type }));

const TYPES = {
  EIP712Domain: fields({ name: "string", version: "string", chainId: "uint256", verifyingContract: "address" }),
  Ruling: fields({ verdict: "string", summary: "string", hold: "string", request: "bytes32", expires: "string" }),
};

/** What the owner or the guardian signs. It is plain JSON, which `eth_signTypedData_v4` takes as it is. */
export const rulingOn = (
  hold: Pick<Hold, "id" | "summary" | "request" | "expiresAt">,
  verdict: Verdict,
  { chain, address }: { chain: { id: number }; address: Address },
) => ({
  domain: { name: "FOGA Governance", version: "1", chainId: chain.id, verifyingContract: address },
  types: TYPES as Record<string, { name: string; type: string }[]>,
  primaryType: "Ruling",
  message: {
    verdict,
    summary: hold.summary,
    hold: hold.id,
    request: hold.request,
    expires: new Date(hold.expiresAt).toISOString(),
  },
});

/** Who signed this ruling, if they may. The chain is asked, so a key that has lost its role has lost its say. */
export async function authorityFor(hold: Hold, verdict: Verdict, signature: Hex, cell: Cell): Promise<Address> {
  const hash = hashTypedData(rulingOn(hold, verdict, cell));
  const signer = await signerAmongRoles(hash, signature, cell);
  if (signer === undefined) {
    throw new Refusal("hold", `This is not the owner's or the guardian's signature to ${verdict} the hold ${hold.id}.`);
  }

  const parties = [holderOf(hold.caller), hold.favours];
  if (verdict === "veto" || !parties.includes(`signer:${signer}`)) return signer;
  throw new Refusal("hold", `Nobody approves their own request, and this one is by or for ${signer}.`);
}

async function signerAmongRoles(hash: Hex, signature: Hex, cell: Cell): Promise<Address | undefined> {
  const { account } = cell;
  const [operator, ...authorities] = await Promise.all([
    account.read("operator"),
    account.read("owner"),
    account.read("guardian"),
  ]);
  const recovered = await recoverAddress({ hash, signature }).catch(() => undefined);
  if (recovered === operator)
    throw new Refusal("hold", "The operator's key decides no hold. The owner or the guardian must sign.");
  if (recovered && authorities.includes(recovered)) return recovered;

  for (const authority of authorities) if (await contractAccepts(cell, authority, hash, signature)) return authority;
  return undefined;
}
