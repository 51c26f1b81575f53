import { command } from "../terminal.ts";
import { advise, printTitles } from "./advice.ts";

export default ({ cell, wallet, brief, json }: { cell: string; wallet?: string; brief: boolean; json: boolean }) =>
  command(json, async (terminal) => {
    const advice = await advise({ configPath: cell, wallet });
    if (json) terminal.document({ schema: "foga.advice/1", advice });
    else if (brief) printTitles(terminal, advice, cell);
    else {
      for (const { title, why, how, isOptional } of advice) {
        terminal.line([
          isOptional ? `You can ${title}` : `Note that ${title}`,
          isOptional ? "bold" : ["bold", "yellow"],
        ]);
        terminal.line(`  ${why}`);
        terminal.line(`  ${how}`);
      }
    }
    return advice;
  });
