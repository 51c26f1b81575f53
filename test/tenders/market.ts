import { parseEventLogs, zeroAddress } from "viem";
import { sha256Text } from "../../core/formats/json.ts";
import { SubmissionStatus, tendersContracts } from "../../core/standards/tenders/contracts.ts";
import Tenders from "../../ignition/modules/Tenders.ts";
import { rewindAfterEach, startChain } from "../support/chain.ts";

export const REWARD = 100n;
export const WINDOW = 3600n;
export const RESULT = sha256Text("result");
export const TERMS = {
  asset: zeroAddress,
  rewardPerCompletion: REWARD,
  maxCompletions: 0n,
  submitBy: 0n,
  settleBy: 0n,
  epochLength: 0n,
  maxCompletionsPerEpoch: 0n,
  judgmentWindow: WINDOW,
};
export const Manner = { Silent: 0, Refuses: 1, BurnsGas: 2, ClaimsEverything: 3, Verifies: 4 };

let opened;

/** One chain with the task token on it, for all the tender tests. It is filled in before the enclosing suite runs. */
export function useMarket() {
  const market = {};
  before(async () => {
    opened ??= await openMarket();
    Object.assign(market, opened);
  });
  rewindAfterEach(() => market.chain);
  return market;
}

async function openMarket() {
  const chain = await startChain();
  const { token, hashlock } = tendersContracts(await chain.deployModule(Tenders));
  const [, owner, publisher, judge, funder, worker, stranger] = chain.wallets;

  const mintCall = ({ authority = judge.address, ...terms } = {}) =>
    token.call("mintTask", [
      owner.address,
      publisher.address,
      authority,
      sha256Text("document"),
      sha256Text("root"),
      "ipfs://task",
      { ...TERMS, ...terms },
    ]);

  /** Mints a tender, funds it with `funds` of the chain's currency, and gives handles on it. */
  async function tender({ funds = 0n, ...terms } = {}) {
    const id = token.event("TaskUpdated", await publisher.do(mintCall(terms))).tokenId;
    const call = (name, ...args) => token.call(name, [id, ...args]);
    const read = (name, ...args) => token.read(name, [id, ...args]);
    const fund = (amount, by = funder) => by.do(token.call("fundTask", [id, amount], { value: amount }));
    if (funds > 0n) await fund(funds);
    return {
      id,
      call,
      read,
      fund,
      submit: async (by = worker, resultHash = RESULT) =>
        token.event("FulfillmentSubmitted", await by.do(call("submitFulfillment", resultHash, ""))).submissionId,
      status: async (submissionId) => SubmissionStatus.nameOf((await read("submissionOf", submissionId)).status),
      deadline: async (submissionId) => (await read("submissionOf", submissionId)).submittedAt + WINDOW,
    };
  }

  /** A contract that acts like a wallet, and reacts to being called as it is told. */
  async function puppet(manner = Manner.Silent) {
    const contract = await chain.deployMock("TenderPuppet");
    const reacts = (manner, { to = zeroAddress, data = "0x" } = {}) =>
      stranger.do(contract.call("onCall", [manner, to, data]));
    await reacts(manner);
    const act = ({ to, data, value, gas }) => stranger.do(contract.call("act", [to, data], { value, gas }));
    return { address: contract.address, reacts, do: act };
  }

  /** How much `address` gains by an action that someone else pays the gas of. */
  async function gain(address, action) {
    const before = await chain.reader.balance(address);
    await action();
    return (await chain.reader.balance(address)) - before;
  }

  /** The task token's events in a transaction, each as its name and then its arguments. */
  const logged = ({ logs }) =>
    parseEventLogs({ abi: token.abi, logs: logs.filter(({ address }) => address === token.address.toLowerCase()) }).map(
      ({ eventName, args }) => [eventName, ...Object.values(args)],
    );

  return {
    logged,
    chain,
    token,
    hashlock,
    owner,
    publisher,
    judge,
    funder,
    worker,
    stranger,
    mintCall,
    tender,
    puppet,
    gain,
  };
}
