import { isDeepStrictEqual } from "node:util";
import type { Abi, Address, ContractErrorName } from "viem";
import type { Chain } from "../../core/chain/chain.ts";
import { describeRevert, Revert } from "../../core/chain/revert.ts";
import { raiserOf } from "../../core/chain/trace.ts";
import { type Json, stringify } from "../../core/formats/json.ts";
import type { CellStore } from "../../core/store/store.ts";
import { type Erc, type Step, stepOf } from "./steps.ts";

export type CheckHeading = {
  /** Such as `T3-C7`. A check that is made once for each cell has the same id each time, and another name. */
  id: `${Step}-${"C" | "B"}${number}`;
  /** What it shows, as a sentence. */
  name: string;
  /** The standards that it exercises. */
  ercs: readonly Erc[];
  /**
   * For a state that the story itself later changes: the key of the operation or wait that changes it, or any start of
   * that key, such as `T9`. From there on the check is not made again. Without this it must hold at the story's end.
   */
  until?: string;
};

type Verdict = { pass: boolean; observed: Json; expected: Json };

export type CheckResult = CheckHeading & {
  step: Step;
  /** Null when it was skipped. */
  pass: boolean | null;
  observed?: Json;
  expected?: Json;
  skipped?: string;
  detail: string;
};

export interface Checks {
  /** Passes when what is observed equals what is expected, in depth. Hexadecimal text is compared in lower case. */
  check<T>(check: CheckHeading & { observe(): T | Promise<T>; expect: NoInfer<T> }): Promise<void>;

  /** Passes only when `attempt`, a simulation or a read, reverts with this error, raised by this contract. */
  refusal<const abi extends Abi>(
    check: CheckHeading & {
      attempt(): Promise<unknown>;
      raisedBy: { address: Address; abi: abi };
      error: ContractErrorName<abi>;
      args?: readonly unknown[];
      /** Anything else that the check states. */
      also?: { observe(): unknown; expect: unknown };
    },
  ): Promise<void>;

  skip(check: CheckHeading, reason: string): void;
}

type CheckOptions = {
  chain: Chain;
  store: CellStore;
  /** An earlier run played all that this one will. */
  isRepeat: boolean;
  hasBegun(key: string): Promise<boolean>;
  onResult(result: CheckResult): void;
};

/** The drafts' own deployments refuse with these strings where ours raise these errors. */
const ERROR_OF_STRING = new Map<unknown, string>([
  ["TaskToken: verification failed", "TaskVerificationFailed"],
  ["TaskToken: completions exhausted", "TaskCompletionsExhausted"],
  ["ACDF: round mismatch", "ACDFRoundMismatch"],
  ["ACDF: not a member", "ACDFNotMember"],
]);

const causeOf = ({ reason: { error, args } }: Revert) =>
  error === "Error" ? (ERROR_OF_STRING.get(args[0]) ?? `Error: ${args[0]}`) : error;

const plain = (value: unknown): Json =>
  JSON.parse(stringify(value ?? null), (_, member) =>
    /^0x[0-9a-f]+$/i.test(member) && typeof member === "string" ? member.toLowerCase() : member,
  );

function compare(observed: unknown, expected: unknown): Verdict {
  const verdict = { observed: plain(observed), expected: plain(expected) };
  return { ...verdict, pass: isDeepStrictEqual(verdict.observed, verdict.expected) };
}

export function createChecks({ chain, store, isRepeat, hasBegun, onResult }: CheckOptions): Checks {
  function report({ id, name, ercs, until }: CheckHeading, outcome: Pick<CheckResult, "pass" | "detail" | "skipped">) {
    onResult({ id, step: stepOf(id), name, ercs, until, ...outcome });
  }

  function skip(heading: CheckHeading, reason: string) {
    report(heading, { pass: null, skipped: reason, detail: `skipped: ${reason}` });
  }

  /**
   * Once its state is gone, a check cannot be made again. A resumed run takes the outcome that was seen at the time;
   * a repeat of a finished run speaks only of the chain as it is now, so it skips the check.
   */
  async function judge(heading: CheckHeading, make: () => Promise<Verdict>) {
    const { id, name, until } = heading;
    const fact = `check ${id} ${name}`;
    let verdict: Verdict | undefined;

    if (until !== undefined && (await hasBegun(until))) {
      verdict = isRepeat ? undefined : await store.facts.get<Verdict>(fact);
      if (verdict === undefined) return skip(heading, `${until} has since changed this state`);
    } else {
      verdict = await make();
      if (until !== undefined) await store.facts.set(fact, verdict);
    }
    const detail = stringify(verdict.observed) + (verdict.pass ? "" : `, expected ${stringify(verdict.expected)}`);
    report(heading, { ...verdict, detail });
  }

  async function revertOf(attempt: () => Promise<unknown>): Promise<Revert | undefined> {
    try {
      await attempt();
      return undefined;
    } catch (error) {
      if (error instanceof Revert) return error;
      throw error;
    }
  }

  return {
    skip,

    check: (check) =>
      judge(check, async () => {
        let observed: unknown;
        const revert = await revertOf(async () => (observed = await check.observe()));
        return compare(revert ? `reverted with ${describeRevert(revert.reason)}` : observed, check.expect);
      }),

    refusal: (check) =>
      judge(check, async () => {
        const revert = await revertOf(check.attempt);
        // Public endpoints rarely trace. There the error's name, which is typed by the contract's ABI, must suffice.
        const raisedBy = chain.isDevelopment && revert?.call ? await raiserOf(chain, revert.call) : undefined;
        const observed = {
          error: revert ? causeOf(revert) : "none: the call succeeded",
          raisedBy,
          args: check.args && revert?.reason.args,
          also: await check.also?.observe(),
        };
        const expected = {
          error: check.error,
          raisedBy: chain.isDevelopment ? check.raisedBy.address : undefined,
          args: check.args,
          also: check.also?.expect,
        };
        return compare(observed, expected);
      }),
  };
}
