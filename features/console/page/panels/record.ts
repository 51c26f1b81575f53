import type { auditStatus } from "../../../audit/feature.ts";
import { el } from "../dom.ts";
import { counted, moment } from "../format.ts";
import { call, type Output } from "../node.ts";
import { panel } from "../panel.ts";
import { aside, card, code, empty, facts, figures, table } from "../parts.ts";

const readRecord = () => call<Output<typeof auditStatus>>("audit_status");

export default panel({
  id: "record",
  title: "Record",
  load: readRecord,

  async needs() {
    const { unsealedActs } = await readRecord();
    const title = `${counted(unsealedActs, "irreversible act")} to seal`;
    const detail = "Until a witness seals the record, its newest entries could be changed unnoticed.";
    return unsealedActs > 0 ? [{ tone: "quiet", title, detail }] : [];
  },

  render: ({ entries, head, seal, unsealedActs, unsealed }) => [
    figures(
      ["Entries", String(entries)],
      ["Sealed through", seal ? `Entry ${seal.entries}` : "No seal"],
      ["Irreversible and unsealed", counted(unsealedActs, "act")],
    ),
    card(
      "The last seal",
      seal
        ? facts({ Witness: code(seal.witness), Signed: moment(seal.signedAt), "The head now": code(head) })
        : empty("No witness has sealed the record yet."),
      aside(
        ["The guardian seals it with ", code("foga audit seal"), ". This page shows the node's own word; "],
        [code("foga audit verify"), " checks it."],
      ),
    ),
    card(
      "Acts that wait for a seal",
      table(
        {
          When: ({ at }) => el("time", {}, moment(at)),
          Act: ({ capability }) => capability,
          Job: ({ jobId }) => code(jobId),
        },
        unsealed,
        "None. Every act that cannot be undone is under a seal.",
      ),
    ),
  ],
});
