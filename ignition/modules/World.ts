import { buildModule } from "@nomicfoundation/ignition-core";
import Cell from "./Cell.ts";
import Decisions from "./Decisions.ts";
import Discovery from "./Discovery.ts";
import Disputes from "./Disputes.ts";
import Identity from "./Identity.ts";
import Liveness from "./Liveness.ts";
import Safety from "./Safety.ts";
import Skills from "./Skills.ts";
import Standing from "./Standing.ts";
import Swarms from "./Swarms.ts";
import Tenders from "./Tenders.ts";
import Units from "./Units.ts";

/** Every standard and the cell account, wired together. The result is keyed as the address book is. */
export default buildModule("World", (m) => ({
  ...m.useModule(Identity),
  ...m.useModule(Skills),
  ...m.useModule(Tenders),
  ...m.useModule(Standing),
  ...m.useModule(Liveness),
  ...m.useModule(Decisions),
  ...m.useModule(Discovery),
  ...m.useModule(Swarms),
  ...m.useModule(Units),
  ...m.useModule(Safety),
  ...m.useModule(Disputes),
  ...m.useModule(Cell),
}));
