import { type Child, el, fill } from "./dom.ts";
import { messageOf } from "./format.ts";
import { refresh } from "./node.ts";

export type Tone = "good" | "warn" | "bad" | "quiet";

export const pill = (text: string, tone: Tone = "quiet") => el("span", { class: `pill ${tone}` }, text);
export const code = (text: string) => el("code", {}, text);
export const aside = (...text: Child[]) => el("p", { class: "aside" }, text);
export const empty = (...text: Child[]) => el("p", { class: "empty" }, text);
export const json = (value: unknown) => el("pre", { tabindex: 0 }, JSON.stringify(value, null, 2));
export const folded = (title: string, ...body: Child[]) => el("details", {}, el("summary", {}, title), body);
export const actions = (...buttons: Child[]) => el("div", { class: "actions" }, buttons);
export const card = (title: string, ...body: Child[]) => el("section", { class: "card" }, el("h2", {}, title), body);

export const figures = (...shown: [label: string, value: string, note?: string][]) =>
  el(
    "div",
    { class: "figures" },
    shown.map(([label, value, note]) =>
      el("div", { class: "card" }, aside(label), el("strong", {}, value), note && aside(note)),
    ),
  );

/** Names and values. A name with no value is left out. */
export const facts = (named: Record<string, Child>) =>
  el(
    "dl",
    {},
    Object.entries(named).map(([name, value]) => value && [el("dt", {}, name), el("dd", {}, value)]),
  );

/** A column for each heading. On a phone each row becomes a block, with the headings as labels. */
export function table<Row>(columns: Record<string, (row: Row) => Child>, rows: readonly Row[], ifEmpty: Child) {
  if (rows.length === 0) return empty(ifEmpty);

  const headings = Object.keys(columns).map((heading) => el("th", { scope: "col" }, heading));
  const cellsOf = (row: Row) =>
    Object.entries(columns).map(([heading, cell]) => el("td", { "data-label": heading }, el("div", {}, cell(row))));
  const body = rows.map((row) => el("tr", {}, cellsOf(row)));
  return el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, body));
}

export const notices = el("div", { class: "notices", role: "status" });

/** Says how something ended, until the next thing does or it is dismissed. */
export function tell(text: string, tone: Tone = "good"): void {
  const dismiss = button("Dismiss", () => fill(notices), { kind: "link" });
  fill(notices, el("div", { class: `notice ${tone}` }, el("span", {}, text), dismiss));
}

type Look = { kind?: "primary" | "danger" | "link"; key?: string };

/** It takes no second press until `run` has ended, and a failure is told where the reader is looking. */
export function button(label: string, run: () => unknown, { kind, key = label }: Look = {}): HTMLButtonElement {
  const made = el("button", { type: "button", class: kind, "data-key": key }, label);
  made.addEventListener("click", async () => {
    if (made.ariaDisabled) return;
    const alert = made.closest("dialog, .door")?.querySelector("[role=alert]");
    alert?.replaceChildren();
    made.ariaDisabled = "true";
    try {
      await run();
    } catch (error) {
      if (alert?.isConnected) fill(alert, messageOf(error));
      else tell(messageOf(error), "bad");
    }
    made.ariaDisabled = null;
  });
  return made;
}

/** Buttons of which one is down. A choice has the page read again. */
export function choice<Value extends string>(
  labels: Record<Value, string>,
  chosen: Value,
  choose: (value: Value) => void,
) {
  const buttons = (Object.keys(labels) as Value[]).map((value) => {
    const option = button(labels[value], () => {
      choose(value);
      refresh();
    });
    option.ariaPressed = String(value === chosen);
    return option;
  });
  return el("div", { class: "choice", role: "group" }, buttons);
}

/** A modal sheet. No update reaches into it, so what someone is reading cannot change under their hand. */
export function sheet(title: string, body: Child, buttons: (close: () => void) => Child = () => []): void {
  const dialog = el("dialog", { "aria-label": title });
  const close = () => dialog.close();
  // The heading takes the focus, so that a stray Enter presses nothing.
  const heading = el("h2", { tabindex: -1, autofocus: "" }, title);
  const footer = el("footer", {}, el("p", { role: "alert" }), actions(button("Close", close), buttons(close)));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(fill(dialog, heading, el("div", { class: "body" }, body), footer));
  dialog.showModal();
}
