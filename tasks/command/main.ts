/** The `foga` command. Its version and its first page of help need no Hardhat, and so come at once. */
export async function foga(args: string[]): Promise<void> {
  const words = args[0] === "help" ? [...args.slice(1), "--help"] : args;
  const [first = "--help"] = words;
  if (first === "--version") return console.log((await import("../../core/version.ts")).VERSION);
  if (words.length <= 1 && ["--help", "-h"].includes(first)) return console.log((await import("./help.ts")).help());

  const { run } = await import("./run.ts");
  await run(words).catch(async (error) => (await import("./failure.ts")).report(error, words.includes("--json")));
}
