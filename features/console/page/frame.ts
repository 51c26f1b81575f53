import { el, fill, painter } from "./dom.ts";
import { messageOf } from "./format.ts";
import { type About, ask, session } from "./node.ts";
import type { Need, Panel } from "./panel.ts";
import { actions, button, empty, notices, pill } from "./parts.ts";
import { isStopped, readStatus, type Status } from "./reads.ts";
import { order } from "./stop.ts";

const EVERY_MS = { visible: 3000, hidden: 30_000 };

/** What the overview says can wait is not counted. */
const countOf = (needs: Need[] = []) => needs.filter(({ tone }) => tone !== "quiet").length;

function stateOf(status: Status | undefined) {
  if (status === undefined) return pill("Unknown", "warn");
  if (isStopped(status)) return pill("Stopped", "bad");
  return status.safety.verdict === "Satisfied" ? pill("Running", "good") : pill("Cannot act", "bad");
}

async function signOut() {
  await ask("leave", { session: session.token() }).finally(() => session.end(""));
}

/** Draws the console around its panels, and keeps it up to date. The first panel is the one that it opens on. */
export function showFrame({ name, chainId }: About, panels: readonly [Panel, ...Panel[]]): void {
  const header = el("header", {});
  const nav = el("nav", { "aria-label": "Panels" });
  const trouble = el("p", { class: "trouble", role: "alert" });
  const main = el("main", {});
  const [paintHeader, paintNav, paintTrouble, paintMain] = [
    painter(header),
    painter(nav),
    painter(trouble),
    painter(main),
  ];
  fill(document.body, el("div", { class: "frame" }, header, nav, el("div", { class: "view" }, trouble, main)), notices);

  const drawHeader = (status: Status | undefined) => [
    el("img", { src: "console/console/page/icon.svg", alt: "", width: 26, height: 26 }),
    el("strong", {}, name),
    stateOf(status),
    actions(
      status && isStopped(status) && button("Resume", () => order("resume", chainId)),
      button("Stop", () => order("stop", chainId), { kind: "danger" }),
    ),
  ];

  const drawNav = (current: Panel, counts: number[]) => [
    panels.map(({ id, title }, index) => {
      const link = { href: `#${id}`, "data-key": id, "aria-current": id === current.id ? "page" : undefined };
      return el("a", link, title, Boolean(counts[index]) && pill(String(counts[index]), "warn"));
    }),
    button("Sign out", signOut, { kind: "link" }),
  ];

  let turns = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let drawn: Panel | undefined;

  async function update(): Promise<void> {
    const turn = ++turns;
    clearTimeout(timer);
    const current = panels.find(({ id }) => `#${id}` === location.hash) ?? panels[0];

    // One read that fails must not hide the others.
    const failures = new Set<string>();
    const tried = <T>(reading?: Promise<T>) => reading?.catch((error) => void failures.add(messageOf(error)));
    const [status, data, ...needs] = await Promise.all([
      tried(readStatus()),
      tried(current.load()),
      ...panels.map((panel) => tried(panel.needs?.())),
    ]);
    if (turn !== turns) return;
    timer = setTimeout(update, EVERY_MS[document.visibilityState]);

    const counts = needs.map(countOf);
    const total = counts.reduce((sum, count) => sum + count);
    document.title = `${total > 0 ? `(${total}) ` : ""}${name} · FOGA`;
    paintHeader([status?.safety], () => drawHeader(status));
    paintNav([current.id, counts], () => drawNav(current, counts));
    paintTrouble(
      [...failures],
      () => failures.size > 0 && `${[...failures].join(" ")} What you see may be out of date.`,
    );
    if (data === undefined && drawn === current) return;

    drawn = current;
    paintMain([current.id, data], () => [
      el("h1", {}, current.title),
      data === undefined ? empty("This could not be read. The page keeps trying.") : current.render(data),
    ]);
  }

  for (const event of ["hashchange", "refresh", "visibilitychange"]) addEventListener(event, update);
  paintHeader([undefined], () => drawHeader(undefined));
  void update();
}
