import { buildModule } from "@nomicfoundation/ignition-core";
import { contract } from "./bundled.ts";
import Identity from "./Identity.ts";
import Liveness from "./Liveness.ts";
import Safety from "./Safety.ts";

/** The code that every cell account of the world shares, and the factory that clones it. */
export default buildModule("Cell", (m) => {
  const implementation = contract(m, "CellAccount", [
    m.useModule(Safety)["8468/ASFBindingRegistry"],
    m.useModule(Identity).identity8004,
    m.useModule(Liveness)["8434/AIDRegistry"],
  ]);

  return {
    "cell/CellAccount": implementation,
    "cell/CellAccountFactory": contract(m, "CellAccountFactory", [implementation]),
  };
});
