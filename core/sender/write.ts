import { encodeAbiParameters, type Hex, keccak256, type LocalAccount, parseAbiParameters, zeroAddress } from "viem";
import type { Call } from "../chain/call.ts";
import type { Chain } from "../chain/chain.ts";
import type { Claim, Operation } from "../store/operations.ts";
import type { CellStore } from "../store/store.ts";

/** Without its key, a signer's writes can still be seen through, as far as they were signed. */
export type Author = Pick<LocalAccount, "address"> & Partial<Pick<LocalAccount, "signTransaction">>;

/** A request to write to the chain once. */
export type Write = Pick<Claim, "keys" | "job" | "capability" | "caller"> & {
  account: Author;
  /** The most that it may pay for a unit of gas. The sender's own cap holds as well. */
  feeCap?: bigint;
  /** What to set aside for its fee until it is signed. */
  feeReserve?: bigint;
  /** Start again, with a new nonce, if the key's operation has failed. */
  retry?: boolean;
} & (
    | { call: Call }
    /** For a call that depends on its nonce. The caller says what identifies the request. */
    | { build: (nonce: number) => Call; requestHash?: Hex }
  );

export type SenderOptions = {
  chain: Chain;
  store: CellStore;
  /** The most, and the least, that any write offers for a unit of gas. */
  feeCap?: bigint;
  feeFloor?: bigint;
  /** Called around an operation's first broadcast, for drills that stop the process there. */
  beforeBroadcast?: (operation: Operation) => void;
  afterBroadcast?: (operation: Operation) => void;
};

/** How the operations met by one sender were dealt with. */
export type Tally = Record<"sent" | "replayed" | "recovered" | "resent" | "replaced", number>;

export type Sending = SenderOptions & { tally: Tally };

export const callOf = (write: Write, nonce: number) => ("call" in write ? write.call : write.build(nonce));

export function claimOf(write: Write): Claim {
  const { keys, job, capability, caller, account, feeReserve = 0n } = write;
  const common = { keys, job, capability, caller, feeReserve, signer: account.address };
  if (!("call" in write)) return { ...common, kind: "call", value: 0n, requestHash: write.requestHash };

  const { to, data, value, moves = value } = write.call;
  const request = encodeAbiParameters(REQUEST, [account.address, to ?? zeroAddress, value, data]);
  const kind = to === undefined ? "deployment" : data === "0x" ? "transfer" : "call";
  return { ...common, kind, value: moves, requestHash: keccak256(request) };
}

const REQUEST = parseAbiParameters("address from, address to, uint256 value, bytes data");
