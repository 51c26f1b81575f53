import { hash } from "node:crypto";
import { type Hex, hexToBytes, isHex, keccak256, stringToBytes } from "viem";
import * as z from "zod";
import { quote } from "../formats/quote.ts";
import { type Files, textOf } from "../packages/files.ts";
import { takingTurns } from "../turns.ts";
import { encodeValues } from "./abi.ts";
import { chainAccess } from "./chain.ts";
import { SkillError, type SkillJob } from "./executor.ts";
import { type HostFunctions, hostFunction } from "./host-function.ts";
import { httpAccess } from "./http.ts";
import { readInput } from "./input-files.ts";
import { inMiB, RUN_LIMITS } from "./limits.ts";
import type { Declaration, Permission } from "./manifest.ts";

const CALLS_AT_ONCE = 8;

const HostCall = z.object({ name: z.string(), args: z.array(z.unknown()) });
const OneText = z.tuple([z.string()]);
const HexBytes = z.custom<Hex>((value) => isHex(value) && value.length % 2 === 0, "expected bytes in hexadecimal");
const Preimage = z.tuple([
  z.union([
    z.strictObject({ text: z.string() }).transform(({ text }) => stringToBytes(text)),
    z.strictObject({ hex: HexBytes }).transform(({ hex }) => hexToBytes(hex)),
  ]),
]);

/** These only compute, so every skill has them. */
const PURE: HostFunctions = {
  keccak256: hostFunction(Preimage, (bytes) => keccak256(bytes)),
  sha256: hostFunction(Preimage, (bytes) => `0x${hash("sha256", bytes)}`),
  encode: hostFunction(z.tuple([z.string(), z.array(z.unknown())]), encodeValues),
};

/** What a program asks to reach. A deterministic one reaches only what is the same on every machine. */
export type Reach = Partial<Pick<Declaration, "permissions" | "hosts" | "isDeterministic">>;

type HostOptions = SkillJob & Reach & { files: Files; signal: AbortSignal };

/** The outside of one run. Whatever goes wrong here ends the run: the skill is never told, so it cannot carry on. */
export function createHost({ input, grants = {}, files, signal, ...reach }: HostOptions) {
  const { permissions = [], hosts = [], isDeterministic } = reach;
  if (isDeterministic && permissions.includes("chain") && Object(input).block === undefined) {
    throw new SkillError("unsupported", "A deterministic skill that reads the chain needs a `block` in its input.");
  }

  const chain = chainAccess(grants.chain, input, signal);
  const inputDir = isDeterministic ? undefined : grants.inputDir;
  const byPermission: Record<Permission, HostFunctions> = {
    chain: chain.functions,
    "input-files": { readInput: hostFunction(OneText, (source) => readInput(source, inputDir)) },
    "package-files": { readPackageFile: hostFunction(OneText, (path) => textOf(files, path)) },
    http: { fetch: httpAccess(hosts, grants.http, signal) },
  };
  const offered = new Map([PURE, ...permissions.map((name) => byPermission[name])].flatMap(Object.entries));

  const inTurn = takingTurns(CALLS_AT_ONCE);
  let callCount = 0;

  async function serve(call: unknown): Promise<string> {
    signal.throwIfAborted();
    const { name, args } = ungarbled(() => HostCall.parse(call));
    const offer = offered.get(name);
    if (offer === undefined) throw new SkillError("refused", `The skill has no host function ${quote(name)}.`);
    return JSON.stringify(await offer(args));
  }

  return {
    functions: [...offered.keys()],

    /** The replies to a list of calls. Both are JSON. */
    async answer(callsJson: string): Promise<string> {
      const calls = ungarbled(() => z.array(z.unknown()).parse(JSON.parse(callsJson)));
      if (calls.length === 0) throw new SkillError("failed", "The skill waits for what will never happen.");

      callCount += calls.length;
      if (callCount > RUN_LIMITS.hostCalls) {
        throw new SkillError("limit", `A skill may call the host ${RUN_LIMITS.hostCalls} times at most.`);
      }

      let length = 0;
      const replies = calls.map((call) =>
        inTurn(async () => {
          const reply = await serve(call);
          length += reply.length;
          if (length <= RUN_LIMITS.replyBytes) return reply;
          throw new SkillError("limit", `A skill may ask for ${inMiB(RUN_LIMITS.replyBytes)} at once, at most.`);
        }),
      );
      return `[${(await Promise.all(replies)).join()}]`;
    },

    /** Raises if the answer cannot be relied on after all. */
    finish: chain.confirm,
  };
}

function ungarbled<T>(parse: () => T): T {
  try {
    return parse();
  } catch (cause) {
    throw new SkillError("failed", "The skill garbled its calls to the host.", { cause });
  }
}
