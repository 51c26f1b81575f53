import { concat, parseEventLogs, parseSignature, toHex } from "viem";
import { identityContracts } from "../../core/standards/identity/contracts.ts";
import Identity from "../../ignition/modules/Identity.ts";
import { startChain } from "../support/chain.ts";

let deployed;

/** One chain with ERC-8004's registries, shared by the suites, each of which rewinds it. */
export function identityWorld() {
  deployed ??= startChain().then(async (chain) => {
    const contracts = identityContracts(await chain.deployModule(Identity));
    const register = async (wallet, ...args) =>
      contracts.registry.event("Registered", await wallet.do(contracts.registry.call("register", args))).agentId;
    return { chain, ...contracts, register };
  });
  return deployed;
}

/** The names of a contract's events in what landed, in order. */
export const eventNames = (contract, { logs }) =>
  parseEventLogs({ abi: contract.abi, logs }).map(({ eventName }) => eventName);

/** Gives a key's address the code that EIP-7702 would, pointing at a delegate that knows nothing of ERC-1271. */
export const delegate = (chain, wallet) => chain.rpc("hardhat_setCode", wallet.address, `0xef0100${"de".repeat(20)}`);

/** The twin of a signature that `ecrecover` also accepts: the same `r`, with `s` in the upper half. */
export function malleated(signature) {
  const order = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;
  const { r, s, yParity } = parseSignature(signature);
  return concat([r, toHex(order - BigInt(s), { size: 32 }), toHex(28 - yParity)]);
}
