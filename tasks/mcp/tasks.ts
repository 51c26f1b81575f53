import { cellTask } from "../cell/options.ts";

const mcpTask = (id: string[]) =>
  cellTask(id, "Serve the cell to one MCP client over stdin and stdout")
    .addFlag({ name: "noWatch", description: "Do not run the watchers, as when a node already serves this cell" })
    .setAction(() => import("./task.ts"))
    .build();

export default [mcpTask(["mcp"]), mcpTask(["node", "mcp"])];
