import { buildModule } from "@nomicfoundation/ignition-core";
import { contract } from "./bundled.ts";

/** ERC-8338. */
export default buildModule("Skills", (m) => ({
  "8338/SkillToken": contract(m, "SkillToken", [
    m.getParameter("name", "FOGA Skill"),
    m.getParameter("symbol", "FSKL"),
  ]),
}));
