import { modulePath } from "../../core/places.ts";

type HardhatCli = { main(args: string[], options: { print(text: string): void }): Promise<void> };

/** Runs a task as `hardhat` would, from any folder, under the package's own config. */
export async function foga(args: string[]): Promise<void> {
  const [first = "--help"] = args;
  if (first === "--version") return console.log((await import("../../core/version.ts")).VERSION);
  if (args.length <= 1 && ["--help", "-h", "help"].includes(first))
    return console.log((await import("./help.ts")).help());

  process.env.HARDHAT_DISABLE_TELEMETRY = "true";
  // Hardhat's launcher adds only source maps and a TypeScript loader to this, and both slow every import.
  const { main }: HardhatCli = await import(new URL("internal/cli/main.js", import.meta.resolve("hardhat")).href);
  await main(["--config", modulePath("tasks/command/config"), ...args], {
    print: (text) => console.log(text.replace(/(npx )?hardhat(?= [[<])/g, "foga")),
  });
}
