import { CELL_SPECIFICATION } from "../../../core/cell/covenant.ts";
import { runFlow } from "../../../core/flows/flow.ts";
import { registerSpecification } from "../../../core/flows/guarding.ts";
import { keccakJcs } from "../../../core/formats/json.ts";
import { scene } from "../scene.ts";

export const safetySpecification = scene({
  step: "T0",
  title: "The safety specification",
  story:
    "W publishes FOGA-Cell-v1, the rules that every cell will bind itself to: commit only while alive, obey the " +
    "guardian's stop, keep a way to reduce exposure, and own no act but the account's.",

  async play(run) {
    const { safety } = run.world;
    const pin = await runFlow("T0.W.specification", registerSpecification(run.keys.W, safety, CELL_SPECIFICATION));
    run.record({ specification: pin });

    await run.check({
      id: "T0-C2",
      name: "The specification's hash on chain is that of its document",
      ercs: [8468],
      observe: async () => (await safety.specifications.read("versionOf", [pin.specId, pin.version])).contentHash,
      expect: keccakJcs(CELL_SPECIFICATION),
    });
    return pin;
  },
});
