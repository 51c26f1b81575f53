import { el, fill } from "./dom.ts";
import { type About, ask, session } from "./node.ts";
import { aside, button, code } from "./parts.ts";
import { accounts, signText } from "./wallet.ts";

/** The page before a sign-in. It resolves once a wallet has begun a session. */
export function showDoor({ name, account, chainId }: About, why: string | null): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const toSign = el("pre", {});

  async function signIn() {
    const [signer = ""] = await accounts();
    const { challenge, message } = await ask("challenge", { signer });
    fill(toSign, message);
    session.begin(await ask("answer", { challenge, signature: await signText(signer, message) }));
    resolve();
  }

  const door = el(
    "main",
    { class: "door card" },
    el("img", { src: "console/console/page/icon.svg", alt: "", width: 44, height: 44 }),
    el("h1", {}, name),
    aside(code(account), ` on chain ${chainId}`),
    el("p", {}, "Sign in with the owner's or the guardian's wallet. It costs nothing and approves nothing."),
    button("Sign in with a wallet", signIn, { kind: "primary" }),
    el("p", { role: "alert" }, why),
    toSign,
    aside("No wallet in this browser? Run ", code("foga node console"), " beside the cell for a one-time link."),
  );
  fill(document.body, door);
  return promise;
}
