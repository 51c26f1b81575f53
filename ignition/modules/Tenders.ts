import { buildModule } from "@nomicfoundation/ignition-core";
import { contract } from "./bundled.ts";

/** ERC-8414. The task token deploys the vault that its tenders clone. */
export default buildModule("Tenders", (m) => ({
  "8414/TaskToken": contract(m, "TaskToken", [m.getParameter("name", "FOGA Task"), m.getParameter("symbol", "FTSK")]),
  "8414/HashlockVerifier": contract(m, "HashlockVerifier"),
}));
