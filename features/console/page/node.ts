import type { z } from "zod";
import type { Answer, Built, Success } from "../../../node/catalog/answer.ts";
import type { Requests } from "../requests.ts";

/** A read's output as it travels, from the type of its capability. */
export type Output<Capability extends { output: z.ZodType }> = z.input<Capability["output"]>;

type Reply<Name extends keyof Requests> = Awaited<ReturnType<Requests[Name]>>;
type Call = { name: string; input: object };

export type About = Reply<"about">;

/** A host's cells have one origin, and a path each. */
const SESSION = `session ${location.pathname}`;

/** Kept for this tab and this cell alone. A cookie would also go to every other port of the host. */
export const session = {
  token: () => sessionStorage.getItem(SESSION),
  begin: ({ token }: Reply<"link">) => sessionStorage.setItem(SESSION, token),

  /** Loads the page anew, so that nothing of the cell stays in it. */
  end(why: string): void {
    sessionStorage.removeItem(SESSION);
    sessionStorage.setItem("why", why);
    location.reload();
  },
};

/** Longer than the node takes over any answer. */
const PATIENCE_MS = 65_000;

export async function ask<Name extends keyof Requests>(name: Name, body: object = {}): Promise<Reply<Name>> {
  const response = await fetch(`console/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new Error("The node does not answer.");
  });
  const reply = await response.json();
  if (response.ok) return reply;

  if (response.status === 401 && name === "invoke") session.end(reply.reason);
  throw new Error(reply.reason);
}

let gathering: { calls: Map<string, Call>; answers: Promise<Answer[]> } | undefined;

/** Calls that are made together go as one request, and equal ones as one call. */
function gather() {
  const calls = new Map<string, Call>();
  const answers = Promise.resolve().then(() => {
    gathering = undefined;
    return ask("invoke", { session: session.token(), calls: [...calls.values()] });
  });
  return { calls, answers };
}

async function invoke(name: string, input: object) {
  gathering ??= gather();
  const { calls, answers } = gathering;
  const key = JSON.stringify([name, input]);
  const index = [...calls.set(key, { name, input }).keys()].indexOf(key);

  const answer = (await answers)[index] as Answer;
  if (!answer.ok) throw new Error(answer.reason);
  return answer;
}

/** A capability's output. A refusal is thrown, with its reason. */
export const call = async <Result>(name: string, input: object = {}) =>
  ((await invoke(name, input)) as Success).output as Result;

export const build = (name: string, input: object) => invoke(name, input) as Promise<Built>;

/** Has the page read everything again now. */
export const refresh = () => void dispatchEvent(new Event("refresh"));

/** As `call`, for a write, whose effect the page then shows. */
export const act = <Result>(name: string, input: object) => call<Result>(name, input).finally(refresh);
