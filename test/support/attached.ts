import { readFileSync } from "node:fs";
import { concat, encodeDeployData, getAddress, keccak256, numberToHex, size, slice, toFunctionSelector } from "viem";
import { CREATE2_DEPLOYER } from "../../core/cell/deployment.ts";
import { BACKING_REGISTRY } from "../../core/standards/liveness/registries.ts";
import { artifactOf } from "../../core/world/bundle.ts";
import { shippedBook } from "../../core/world/shipped.ts";
import { connectWorld } from "../../core/world/world.ts";
import { completing } from "../../ignition/modules/completing.ts";
import { ignite } from "../../tasks/world/ignite.ts";
import { startChain } from "./chain.ts";

export const SEPOLIA = JSON.parse(readFileSync(shippedBook(11155111), "utf8"));

/** What Sepolia lacked before a world was completed there. */
export const ADDED_ON_SEPOLIA = Object.keys(SEPOLIA.contracts).filter((id) => SEPOLIA.contracts[id].attached.block);

/** Our functions that no standard has, and the one contract of the same standard that may go on calling them. */
export const EXTENSIONS = {
  KYASchemeRegistry: { names: ["schemeTerms"], kin: "8419/KYARegistry" },
  KYARegistry: { names: ["attestAndFund", "isCredentialRevoked"] },
  Groth16Verifier: { names: ["verificationKey", "verifySignals"] },
  ACDFPolicyRegistry: { names: ["codeOf"], kin: "8436/ACDFRegistry" },
  SpecValidator: { names: ["validate"], kin: "8447/SwarmRegistry" },
  LifecycleLib: { names: ["validator"] },
  SwarmRegistry: { names: ["lifecycleLib", "membershipLib", "resourceLib"] },
  ADRFServiceEscrow: { names: ["obligorOf"], kin: "8471/ADRFDisputeRegistry" },
};

/**
 * Code that refuses these selectors to all but `kin`, disowns them under ERC-165, and hands every other call to the
 * code at `behind`.
 */
function filterCode(selectors, kin, behind) {
  // Leaves 1 on the stack if the call's selector is one of them and the caller is not the kin.
  const test = concat([
    "0x5f",
    ...selectors.flatMap((id) => ["0x5f3560e01c63", id, "0x1417"]),
    "0x3373",
    kin,
    "0x141516",
  ]);
  // In the copy of a `supportsInterface` call that asks for one of them, flips the id's last bit.
  const disown = selectors.flatMap((id) => ["0x5f3560c01c6701ffc9a7", id, "0x1460c01b5f51185f52"]);
  const forward = concat(["0x365f5f37", ...disown, "0x5f5f365f73", behind, "0x5af43d5f5f3e15"]);
  const refusal = numberToHex(size(test) + 4 + size(forward) + 4 + 3, { size: 2 });
  const jumpToRefusal = concat(["0x61", refusal, "0x57"]);
  return concat([test, jumpToRefusal, forward, jumpToRefusal, "0x3d5ff3", "0x5b3d5ffd"]);
}

/**
 * Lays the contracts of the shipped Sepolia book, but for those `lacking`, on a development chain, and gives them as a
 * book's `contracts`. The provider's last account deploys and administers them. The agent kind consults a second
 * liveness registry. Each contract stands behind a filter, so its code is not the bundle's and it has no extensions.
 */
export async function laySepolia(provider, { lacking = [] } = {}) {
  const rpc = (method, ...params) => provider.request({ method, params });
  const stranger = (await rpc("eth_accounts")).at(-1);
  async function deploy(contract, args) {
    const data = encodeDeployData({ ...artifactOf(contract), args });
    const hash = await rpc("eth_sendTransaction", { from: stranger, data });
    const { contractAddress } = await rpc("eth_getTransactionReceipt", hash);
    return { address: getAddress(contractAddress), contract };
  }

  const backing = await deploy("AIDRegistry", [30 * 86_400, 365 * 86_400]);
  const first = { [BACKING_REGISTRY]: backing, "8444/AgentAdapter": await deploy("AgentAdapter", [backing.address]) };
  const rest = Object.keys(SEPOLIA.contracts).filter((id) => !(id in first) && !lacking.includes(id));
  const laid = { ...first, ...(await ignite(provider, completing(first, rest), { defaultSender: stranger })) };

  for (const [id, { address, contract }] of Object.entries(laid)) {
    const { names = [], kin } = EXTENSIONS[contract] ?? {};
    const extensions = artifactOf(contract).abi.filter(({ name }) => names.includes(name));
    const behind = slice(keccak256(address), 12);
    await rpc("hardhat_setCode", behind, await rpc("eth_getCode", address, "latest"));
    await rpc(
      "hardhat_setCode",
      address,
      filterCode(extensions.map(toFunctionSelector), laid[kin]?.address ?? behind, behind),
    );

    const { block: _, ...attached } = SEPOLIA.contracts[id].attached;
    laid[id] = { address, contract, attached };
  }
  await rpc("hardhat_setCode", CREATE2_DEPLOYER.address, CREATE2_DEPLOYER.code);
  await rpc("evm_mine");
  return laid;
}

/** A fresh in-process chain with a world shaped like the shipped Sepolia book. It serves as `on` for `startCell`. */
export async function startSepoliaShaped({ lacking, override } = {}) {
  const chain = await startChain(override);
  const book = { worldId: "attached-31337", contracts: await laySepolia(chain.provider, { lacking }) };
  return { chain, book, world: connectWorld(book, chain.reader) };
}
