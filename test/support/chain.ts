import assert from "node:assert/strict";
import hre from "hardhat";
import { encodeDeployData, formatTransactionReceipt, getAddress, numberToHex } from "viem";
import { mnemonicToAccount } from "viem/accounts";
import { bareActor } from "../../core/chain/actor.ts";
import { landedFrom } from "../../core/chain/call.ts";
import { Contract } from "../../core/chain/contract.ts";
import { askOnce } from "../../core/chain/endpoints.ts";
import { DEVELOPMENT_PHRASE } from "../../core/chain/keys.ts";
import { createReader } from "../../core/chain/reader.ts";
import { decodeRevert, describeRevert, Revert } from "../../core/chain/revert.ts";
import { artifactOf } from "../../core/world/bundle.ts";
import { ignite } from "../../tasks/world/ignite.ts";

const mockErrors = [];

/**
 * A fresh in-process chain with twenty funded wallets.
 *
 * A wallet is a `Signer` with three conveniences: `wallet.do(call)` sends one call and gives what landed with its
 * `gasUsed`, `wallet.actor` is the key as an `Actor`, and `wallet.account` signs messages.
 */
export async function startChain(override = {}) {
  const connection = await hre.network.create({ override });
  const { provider } = connection;
  const endpoint = { name: "test chain", request: (request) => provider.request(request) };
  const rpc = (method, ...params) => askOnce(endpoint, method, params);
  const reader = createReader(rpc, Number(await rpc("eth_chainId")));
  const addresses = (await rpc("eth_accounts")).map((address) => getAddress(address));

  function walletOf(address, addressIndex) {
    const signer = {
      address,
      async send(_keys, { to, data, value, gas = 16_000_000n }) {
        const request = { from: address, to, data, value: numberToHex(value), gas: numberToHex(gas) };
        const hash = await rpc("eth_sendTransaction", request);
        return formatTransactionReceipt(await rpc("eth_getTransactionReceipt", hash));
      },
      async simulate({ to, data, value }) {
        await reader.call({ from: address, to, data, value });
      },
    };
    return {
      ...signer,
      actor: bareActor(signer),
      get account() {
        return mnemonicToAccount(DEVELOPMENT_PHRASE, { addressIndex });
      },
      async do(call) {
        const receipt = await signer.send([], call);
        return { ...landedFrom([receipt]), gasUsed: receipt.gasUsed };
      },
    };
  }
  const wallets = addresses.map(walletOf);

  async function deployArtifact({ abi, bytecode }, args = []) {
    const { receipts } = await wallets[0].do({ data: encodeDeployData({ abi, bytecode, args }), value: 0n });
    return new Contract(reader, abi, getAddress(receipts[0].contractAddress));
  }

  return {
    connection,
    provider,
    endpoint,
    rpc,
    reader,
    wallets,

    /** Deploys a contract of the bundle that links no library. */
    deploy: (name, args) => deployArtifact(artifactOf(name), args),

    /** Deploys a counterpart from contracts/mocks/. */
    async deployMock(name, args) {
      const artifact = await hre.artifacts.readArtifact(name);
      mockErrors.push(...artifact.abi.filter((entry) => entry.type === "error"));
      return deployArtifact(artifact, args);
    },

    /** Deploys an Ignition module from the first wallet, and gives a `Locate` over the ids that it returns. */
    async deployModule(ignitionModule, parameters = {}) {
      const contracts = await ignite(provider, ignitionModule, { deploymentParameters: parameters });
      return (id, abi) => new Contract(reader, abi, contracts[id].address);
    },

    now: async () => (await reader.block()).timestamp,

    /** Mines a block at this time. */
    mineAt: (timestamp) => rpc("evm_mine", numberToHex(timestamp)),

    /** The next transaction is mined at this time. */
    nextAt: (timestamp) => rpc("evm_setNextBlockTimestamp", numberToHex(timestamp)),
  };
}

/** Puts the chain back after each test of the enclosing `describe`, so that one `before` can serve them all. */
export function rewindAfterEach(getChain) {
  let snapshot;
  beforeEach(async () => {
    // Tests set deadlines from the last block, which is old on a chain that has waited while other files ran.
    if (snapshot === undefined) await getChain().rpc("evm_mine");
    snapshot = await getChain().rpc("evm_snapshot");
  });
  afterEach(() => getChain().rpc("evm_revert", snapshot));
}

/** Asserts the exact error that the chain answers with, and its arguments when they are given. */
export async function assertReverts(attempt, error, args) {
  const revert = await attempt.then(
    () => assert.fail(`expected ${error}, but the call succeeded`),
    (thrown) => (thrown instanceof Revert ? thrown : Promise.reject(thrown)),
  );
  const reason = revert.reason.error === "Unknown" ? decodeRevert(revert.data, mockErrors) : revert.reason;
  assert.equal(reason.error, error, `expected ${error}, got ${describeRevert(reason)}`);
  if (args !== undefined) assert.deepEqual(reason.args, args);
  return reason;
}

export const setBalance = ({ chain }, address, wei) => chain.rpc("hardhat_setBalance", address, numberToHex(wei));
