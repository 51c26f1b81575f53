import { keccak256, size } from "viem";
import { artifactOf, isBundled } from "../../../core/world/bundle.ts";
import { matchOf } from "../../../core/world/code.ts";
import { grouped } from "../../terminal.ts";
import { CHAIN_ID } from "../probe.ts";
import { fail, notApplicable, pass, unknown } from "../verdicts.ts";
import { type Check, codeRequest, type Patient } from "./check.ts";

/** Layer 1: it is the right chain, and there is code at each address. */
export function presenceChecks({ chainId, contracts }: Patient): Check[] {
  const chain: Check = {
    layer: 1,
    subject: "chain",
    title: "chain id",
    requests: [CHAIN_ID],
    judge: (id) => (Number(id) === chainId ? pass(`${chainId}`) : fail(`${Number(id)}, and the book says ${chainId}`)),
  };
  const codes = Object.entries(contracts).map(
    ([id, entry]): Check => ({
      layer: 1,
      subject: id,
      title: "has code",
      requests: [codeRequest(id, entry)],
      judge: (code = "0x") =>
        code === "0x" ? fail(`no code at ${entry.address}`) : pass(`${grouped(size(code))} bytes at ${entry.address}`),
    }),
  );
  return [chain, ...codes];
}

/** Layer 3: the code is our build's. */
export function buildChecks({ contracts, bundleHash }: Patient, ourBundle: string): Check[] {
  const origin = bundleHash && bundleHash !== ourBundle ? `; the book names another bundle, ${bundleHash}` : "";

  return Object.entries(contracts).map(([id, entry]) => ({
    layer: 3,
    subject: id,
    title: "is our build",
    code: codeRequest(id, entry),
    requests: [codeRequest(id, entry)],
    judge(code = "0x") {
      const hash = () => `its code hash is ${keccak256(code)}`;
      if (entry.attached) return notApplicable(`attached, not built by us; ${hash()}`);
      if (!isBundled(entry.contract)) return unknown(`the bundle has no ${entry.contract}; ${hash()}`);

      const match = matchOf(artifactOf(entry.contract), code);
      if (match === undefined) return fail(`it differs from ${entry.contract}; ${hash()}${origin}`);
      return pass(match === "exact_match" ? "equal, metadata included" : "equal but for its metadata");
    },
  }));
}
