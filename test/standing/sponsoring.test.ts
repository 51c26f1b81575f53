import assert from "node:assert/strict";
import { concat, encodeAbiParameters, parseAbiParameters, zeroHash } from "viem";
import { Contract } from "../../core/chain/contract.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { fundsWhenAttesting, sponsor } from "../../core/flows/standing.ts";
import { readAssertion } from "../../core/standards/standing/assertions.ts";
import { accountSubject, subjectKeyOf } from "../../core/standards/standing/subjects.ts";
import { assertReverts } from "../support/chain.ts";
import { UNKNOWN, useLedger } from "./ledger.ts";

const NEWCOMER = "0x000000000000000000000000000000000000bEEF";

describe("attesting an account and funding it", () => {
  const t = useLedger();
  const sponsoring = (changes) => {
    const said = { account: NEWCOMER, wei: 7n, inOneCall: true, schemeId: t.ids.ordered, level: 2, expiresAt: 0n };
    return runFlow("test", sponsor(t.issuer.actor, t.standing, { ...said, ...changes }));
  };

  for (const [inOneCall, transactions] of [
    [true, 1n],
    [false, 2n],
  ]) {
    it(`records the issuer's own word and delivers all the ether, in ${transactions}`, async () => {
      const { reader } = t.chain;
      const start = (await reader.block()).number;
      const { issuer, level, subjectKey } = await readAssertion(t.standing, await sponsoring({ inOneCall }));

      assert.deepEqual(
        [issuer, level, subjectKey],
        [t.issuer.address, 2, subjectKeyOf(accountSubject(reader.chainId, NEWCOMER))],
      );
      assert.deepEqual([await reader.balance(NEWCOMER), await reader.balance(t.registry.address)], [7n, 0n]);
      assert.equal((await reader.block()).number - start, transactions);
    });
  }

  it("finds the extension by ERC-165, and not in a contract that lacks it", async () => {
    const lacking = new Contract(t.chain.reader, t.registry.abi, t.schemes.address);
    assert.deepEqual(
      [await fundsWhenAttesting(t.standing), await fundsWhenAttesting({ registry: lacking })],
      [true, false],
    );
  });

  it("fails whole if the assertion is refused, or the ether is", async () => {
    await assertReverts(sponsoring({ schemeId: UNKNOWN }), "KYA_SchemeNotFound", [UNKNOWN]);
    await assertReverts(sponsoring({ account: t.schemes.address }), "FailedCall");
  });

  it("sends ether to no subject but an account on this chain", async () => {
    const { chainId } = t.chain.reader;
    const good = accountSubject(chainId, NEWCOMER);
    const tooWide = encodeAbiParameters(parseAbiParameters("uint256, uint256"), [BigInt(chainId), 2n ** 160n]);
    for (const subject of [
      accountSubject(chainId + 1, NEWCOMER),
      { ...good, subjectType: t.agent.subjectType },
      { ...good, subjectData: concat([good.subjectData, zeroHash]) },
      { ...good, subjectData: tooWide },
    ]) {
      const call = t.registry.call("attestAndFund", [subject, t.ids.ordered, 2, zeroHash, 0n, "", zeroHash], {
        value: 7n,
      });
      await assertReverts(t.issuer.do(call), "KYA_NotLocalAccount", [subjectKeyOf(subject)]);
    }
  });
});
