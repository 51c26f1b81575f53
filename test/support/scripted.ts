import { pad, toFunctionSelector, toHex } from "viem";

/** A contract that answers each of these functions with the given words or raw bytes, and reverts on any other. */
export async function scriptedContract(chain, answers) {
  const mock = await chain.deployMock("ScriptedAnswersMock");
  for (const [signature, answer] of Object.entries(answers)) {
    const bytes = Array.isArray(answer)
      ? `0x${answer.map((word) => pad(toHex(BigInt(word))).slice(2)).join("")}`
      : answer;
    await chain.wallets[0].do(mock.call("script", [toFunctionSelector(signature), bytes]));
  }
  return mock;
}

/** An ERC-1271 signer that accepts every signature, or none. */
export const scriptedSigner = (chain, accepts) =>
  scriptedContract(chain, {
    "isValidSignature(bytes32,bytes)": pad(accepts ? "0x1626ba7e" : "0xffffffff", { dir: "right" }),
  });
