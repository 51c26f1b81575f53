import { el } from "./dom.ts";
import { shortened } from "./format.ts";
import { build, refresh } from "./node.ts";
import { button, code, facts, sheet, tell } from "./parts.ts";
import { hasWallet, send } from "./wallet.ts";

const ORDERS = {
  stop: {
    title: "Stop the cell",
    effect:
      "It takes no new work and pays for none, whoever holds its operator's key. It still collects what it is owed.",
    capability: "guardian_suspend",
    input: { reason: "Stopped from the console" },
    flags: "",
  },
  freeze: {
    title: "Stop everything",
    effect: "The cell can do nothing at all, and may miss a payment that it is owed. Its owner can still withdraw.",
    capability: "guardian_suspend",
    input: { reason: "Stopped from the console", restrictions: ["fullStop"] },
    flags: " --restrictions fullStop",
  },
  resume: {
    title: "Resume the cell",
    effect: "The stop is lifted, and the cell acts again within its leases and its budget.",
    capability: "guardian_resume",
    input: { reason: "Resumed from the console" },
    flags: "",
  },
};

/** Has the node build the guardian's transaction, shows it, and hands that very one to the wallet. */
export async function order(name: keyof typeof ORDERS, chainId: number): Promise<void> {
  const { title, effect, capability, input, flags } = ORDERS[name];
  const { as: guardian, calls } = await build(capability, input);
  const [transaction] = calls;
  if (transaction === undefined) throw new Error("There is nothing to send.");

  const { label, to, value, data } = transaction;
  const command = `foga cell ${capability} --reason "${input.reason}"${flags}`;
  const body = [
    el("p", { class: "lead" }, effect),
    !hasWallet() && el("p", {}, "Nothing is sent yet, and this browser has no wallet. Run ", code(command)),
    facts({
      "From the guardian": code(guardian),
      Calls: [code(label), " on ", code(to)],
      Chain: String(chainId),
      Value: `${value} wei, and gas`,
      Data: code(data),
    }),
  ];

  sheet(title, body, (close) => {
    const sendIt = async () => {
      const hash = await send({ chainId, roles: { guardian } }, transaction);
      close();
      tell(`Sent as ${shortened(hash)}. It holds once it is mined: watch the state beside the cell's name.`, "quiet");
      refresh();
    };
    return [
      name === "stop" && button("Stop everything instead", () => order("freeze", chainId).then(close)),
      hasWallet() && button("Send with wallet", sendIt, { kind: name === "resume" ? "primary" : "danger" }),
    ];
  });
}
