import { atDesk, candidateOf, runNamed } from "./desk.ts";

export default (args: { run?: string; json: boolean }) =>
  atDesk(args, async (desk) => {
    const candidate = candidateOf(await runNamed(desk, args.run));
    if (args.json) return desk.terminal.document(candidate);
    // A pipe gets the exact bytes. A terminal gets no escape code that could hide a line from its reader.
    if (!process.stdout.isTTY) return void process.stdout.write(candidate.patch);
    for (const line of candidate.patch.trimEnd().split("\n")) {
      const style = line.startsWith("+") ? "green" : line.startsWith("-") ? "red" : "reset";
      desk.terminal.line([line.replaceAll("\t", "    "), style]);
    }
  });
