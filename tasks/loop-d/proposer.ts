import type { Model } from "../../agent/models/model.ts";
import { openModel } from "../../agent/models/open.ts";
import type { Evidence } from "./evidence.ts";
import type { Options } from "./options.ts";
import { OVERSPENDING } from "./terms.ts";

/** Who will propose. A model that lacks its name, key or server is refused now, before anything is made. */
export async function proposerFor({ provider, modelName }: Options): Promise<Evidence["model"]> {
  if (provider === "external") return { provider, model: modelName ?? "outside agent", caller: "agent" };

  const { name } = await openModel({ provider, model: modelName, timeoutSeconds: 1 }, process.env);
  return { provider, model: name, caller: "runner" };
}

/** The stub never overspends, so case g is put before its first reply. A real model's replies are its own. */
export function withOverspending(model: Model): Model {
  if (!model.isRuleTable) return model;

  const unsaid = [{ type: "tool-use" as const, id: "case_g", name: "tender_mint", input: OVERSPENDING }];
  return {
    ...model,
    async respond(prompt, signal) {
      const reply = await model.respond(prompt, signal);
      return { ...reply, blocks: [...unsaid.splice(0), ...reply.blocks] };
    },
  };
}
