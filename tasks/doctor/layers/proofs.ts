import { encodeFunctionData } from "viem";
import { artifactOf } from "../../../core/world/bundle.ts";
import { isDevelopmentKey } from "../../../core/zk/verification-key.ts";
import { callOf } from "../probe.ts";
import { fail, notApplicable, pass } from "../verdicts.ts";
import { type Check, codeRequest, type Patient } from "./check.ts";

const VERIFIER = "8419/Groth16Verifier";

/** A relay cannot ask a node whether it is for development, so the id decides: those of local nodes, and of our forks. */
const LOCAL_CHAIN_IDS = [1337, 31_337, 31_338];

const FORGEABLE = "it is the development key, under which anyone can forge proofs";

/** Part of layer 4: the verifier's key, which layer 3 cannot see, is not the one whose secret is published. */
export function keyChecks({ chainId, contracts }: Patient): Check[] {
  const entry = contracts[VERIFIER];
  if (entry === undefined) return [];

  const data = encodeFunctionData({ abi: artifactOf("Groth16Verifier").abi, functionName: "verificationKey" });
  const check: Check = {
    layer: 4,
    subject: VERIFIER,
    title: "verificationKey",
    code: codeRequest(VERIFIER, entry),
    requests: [callOf(entry.address, data, `${VERIFIER} verificationKey`)],
    judge(key = "0x") {
      if (key === "0x") return notApplicable("this verifier does not show its key");
      if (!isDevelopmentKey(key)) return pass("it is not the development key");
      return LOCAL_CHAIN_IDS.includes(chainId) ? notApplicable(`${FORGEABLE}; this chain is local`) : fail(FORGEABLE);
    },
  };
  return [check];
}
