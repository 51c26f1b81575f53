import type { Book } from "../../../core/world/book.ts";
import { type Answer, codeOf, type Request } from "../probe.ts";
import { type Finding, notTested, unknown } from "../verdicts.ts";

export type Entry = Book["contracts"][string];

/** What the doctor needs of an address book. */
export type Patient = Pick<Book, "worldId" | "chainId" | "contracts" | "bundleHash">;

export type Layer = 1 | 2 | 3 | 4 | 5 | "D";

/** What the chain said to a request. Undefined is a revert. */
export type Said = Extract<Answer, { kind: "data" }>["data"] | undefined;

/**
 * One row of the report, before the chain is asked. Its requests depend on no answer, which is what lets the whole
 * probe be written down and run elsewhere.
 */
export type Check = {
  layer: Layer;
  /** A contract's id in the book. */
  subject: string;
  title: string;
  /** The row is not tested unless this gives code. */
  code?: Request;
  requests: Request[];
  judge(...answers: Said[]): Finding & { known?: true };
};

export const codeRequest = (id: string, { address }: Entry) => codeOf(address, `the code of ${id}`);

export function judge(check: Check, answerTo: (request: Request) => Answer): Finding {
  const code = check.code && answerTo(check.code);
  if (code?.kind === "data" && code.data === "0x") return notTested("there is no code");

  const said: Said[] = [];
  for (const request of check.requests) {
    const answer = answerTo(request);
    if (answer.kind === "unasked") return notTested("the results have no answer to it");
    if (answer.kind === "unanswered") return unknown(`the endpoint failed (${answer.why})`);
    if (answer.kind === "revert" && request.method !== "eth_call") return unknown("the endpoint gave no code");
    said.push(answer.kind === "data" ? answer.data : undefined);
  }
  return check.judge(...said);
}
