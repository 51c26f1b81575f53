import { el, fill } from "./dom.ts";
import { showDoor } from "./door.ts";
import { messageOf } from "./format.ts";
import { showFrame } from "./frame.ts";
import { ask, session } from "./node.ts";
import type { Panel } from "./panel.ts";
import decisions from "./panels/decisions.ts";
import earnings from "./panels/earnings.ts";
import holds from "./panels/holds.ts";
import jobs from "./panels/jobs.ts";
import leases from "./panels/leases.ts";
import { overviewOf } from "./panels/overview.ts";
import record from "./panels/record.ts";
import tenders from "./panels/tenders.ts";

const linkInUrl = () => new URLSearchParams(location.hash.slice(1)).get("link");

async function followLink(link: string): Promise<void> {
  history.replaceState(null, "", location.pathname);
  await ask("link", { link }).then(session.begin, (error) => sessionStorage.setItem("why", messageOf(error)));
}

async function start(): Promise<void> {
  const link = linkInUrl();
  if (link) await followLink(link);

  const about = await ask("about");
  const why = sessionStorage.getItem("why");
  sessionStorage.removeItem("why");
  if (session.token() === null) await showDoor(about, why);

  const added = about.panels.map(async (path): Promise<Panel> => (await import(`../../${path}.js`)).default);
  const panels = [holds, earnings, tenders, jobs, decisions, leases, record, ...(await Promise.all(added))];
  showFrame(about, [overviewOf(panels), ...panels]);
}

// A link that is pasted into an open console changes only the fragment.
addEventListener("hashchange", () => linkInUrl() && location.reload());
start().catch((error) => fill(document.body, el("p", { class: "door card", role: "alert" }, messageOf(error))));
