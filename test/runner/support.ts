import { sha256Text } from "../../core/formats/json.ts";
import { executeHeld } from "../../features/skills/execute.ts";
import { runCell } from "../../tasks/node/run.ts";
import { SKILL, startMarket } from "../gates/market.ts";

export const call = (name, input = {}) => ({ type: "tool-use", id: `call_${name}`, name, input });

/** A paid model whose replies come from a function of the prompt. It keeps what it was shown. */
export function paidModel(blocksFor) {
  const prompts = [];
  async function respond(prompt) {
    prompts.push(prompt);
    return { blocks: await blocksFor(prompt), tokens: 100 };
  }
  return { provider: "openai-compatible", name: "scripted", isRuleTable: false, respond, prompts };
}

export const situationIn = ({ messages }) => JSON.parse(messages[0].blocks[0].text);
export const resultsIn = ({ messages }) => messages.flatMap(({ role, blocks }) => (role === "tool" ? blocks : []));

/** A market whose tenders can really be earned. `clear` closes those that a test left open. */
export async function startWorkplace(options) {
  const rig = await startMarket(options);
  const posted = [];
  let serial = 0;

  return Object.assign(rig, {
    async offer({ task, ...changes } = {}) {
      const input = { document: `data:text/plain;base64,${btoa(`Total assets: ${++serial}\n`)}` };
      const { packageHash, answer } = await executeHeld(rig.cell, SKILL, input);
      const asked = { skill: SKILL, packageHash, input, ...task };
      const tender = await rig.post({ task: asked, answer, isKnown: false, ...changes });
      posted.push(tender.id);
      return { ...tender, answerHash: sha256Text(answer) };
    },

    isPaid: async ({ id }) => (await rig.token.read("completionsOf", [id])) === 1n,

    async clear() {
      for (const id of posted.splice(0)) {
        if (!(await rig.isPaid({ id }))) await rig.demander.do(rig.token.call("cancelTask", [id]));
      }
    },

    run: (model, more) => runCell(rig.catalog, { model, http: false, ...more }),

    /** One tick of a newly started node. Gives the runner's decisions and the journal's entries that it left. */
    async tick(model, more) {
      const { decisions, journal } = rig.cell.store;
      const [decided, written] = [await decisions.count(), (await journal.entries()).length];
      const node = await rig.run(model, { ticks: 1, ...more });
      await node.finished;
      await node.stop();

      const entries = (await journal.entries()).slice(written);
      const detailOf = (name) => entries.find(({ event }) => event === name)?.detail;
      const made = (await decisions.list({ caller: "runner" })).filter(({ seq }) => seq > decided);
      return { decisions: made, entry: detailOf("runner-tick"), failure: detailOf("model-failed")?.reason };
    },
  });
}
