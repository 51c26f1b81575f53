/** What a run starts from. */
export type Launch = { input: unknown; skill: { name: string; packageHash: string }; functions: string[] };

/** Where a skill stands once it has nothing more to do by itself. The text of `calls` and `answer` is JSON. */
type Standing = [kind: "calls" | "answer" | "error", text: string];

type SkillModule = { default(input: unknown, host: object): unknown };

/**
 * The only code of ours inside the sandbox. It goes in as source text, so it can refer to nothing outside itself.
 * Only text crosses the wall, and the skill can tamper with all of this, so the host trusts none of it.
 *
 * Host calls wait until the skill is idle, and are then answered together and in order. So they run side by side,
 * yet the skill cannot tell which was quicker.
 */
export function guest(launchJson: string, load: () => Promise<SkillModule>) {
  Reflect.deleteProperty(Math, "random");

  const toJson = (value: unknown) =>
    JSON.stringify(value, (_, member) => {
      if (typeof member === "number" && !Number.isFinite(member)) throw new TypeError(`${member} is not JSON`);
      return typeof member === "bigint" ? String(member) : member;
    });

  const { input, skill, functions }: Launch = JSON.parse(launchJson);
  const waiting: { call: string; resolve(reply: unknown): void }[] = [];
  const hostFunction =
    (name: string) =>
    (...args: unknown[]) =>
      new Promise((resolve) => waiting.push({ call: toJson({ name, args }), resolve }));
  const host = { skill, ...Object.fromEntries(functions.map((name) => [name, hostFunction(name)])) };

  async function run() {
    const module = await load();
    if (typeof module.default !== "function") throw new TypeError("the entry point has no default export to call");

    const answer = toJson(await module.default(input, host));
    if (answer === undefined) throw new TypeError("it returned no answer");
    return answer;
  }

  let outcome: Standing | undefined;
  run().then(
    (answer) => {
      outcome = ["answer", answer];
    },
    (error) => {
      const place = /[^\s(]+\.m?[jt]s:\d+/.exec(error?.stack ?? "");
      outcome = ["error", place ? `${error} (${place[0]})` : `${error}`];
    },
  );

  return {
    standing: (): Standing => outcome ?? ["calls", `[${waiting.map(({ call }) => call).join()}]`],
    reply(repliesJson: string) {
      const replies: unknown[] = JSON.parse(repliesJson);
      for (const [index, { resolve }] of waiting.splice(0).entries()) resolve(replies[index]);
    },
  };
}
