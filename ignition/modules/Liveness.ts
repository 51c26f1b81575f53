import { buildModule } from "@nomicfoundation/ignition-core";
import { contract } from "./bundled.ts";

const DAY = 86_400;

/** The ERC-8434 registry. Its windows are in seconds. */
export default buildModule("Liveness", (m) => {
  const defaultWindow = m.getParameter("defaultWindow", 90 * DAY);
  const maxWindow = m.getParameter("maxWindow", 365 * DAY);

  return { "8434/AIDRegistry": contract(m, "AIDRegistry", [defaultWindow, maxWindow]) };
});
