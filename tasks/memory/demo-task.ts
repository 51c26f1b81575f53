import { playDemo } from "../../agent/memory/demo.ts";
import { columns, command } from "../terminal.ts";

export default ({ json }: { json: boolean }) =>
  command(json, async (terminal) => {
    const { scenes, lineage } = await playDemo();
    terminal.line(["All of this is made up, and the model's part is scripted. Nothing is stored.", "dim"]);
    for (const { title, version, lines, next } of scenes) {
      terminal.line();
      terminal.line([`Version ${version}. ${title}`, "bold"]);
      for (const line of lines) terminal.line("  ", line);
      terminal.line(
        "  ",
        [`next: ${[next.action, next.target ?? next.workstream].join(" ").trim()}. `, "cyan"],
        next.why,
      );
    }

    terminal.line();
    terminal.line(["The replacement's lineage", "bold"]);
    const rows = lineage.nodes
      .toSorted((a, b) => a.version - b.version)
      .filter(({ kind }) => kind !== "atom")
      .map(({ id, status, text }) => {
        const leads = lineage.edges.filter(({ from }) => from === id).map(({ kind, to }) => `${kind}: ${to}`);
        return [id, status, text, leads.join(", ")];
      });
    for (const line of columns(rows)) terminal.line("  ", line);
    terminal.document({ scenes, lineage });
  });
