import { buildModule } from "@nomicfoundation/ignition-core";
import { contract } from "./bundled.ts";
import Identity from "./Identity.ts";
import Liveness from "./Liveness.ts";
import Tenders from "./Tenders.ts";

export default buildModule("Swarms", (m) => {
  const validator = contract(m, "SpecValidator");
  const lifecycle = contract(m, "LifecycleLib", [validator]);
  const membership = contract(m, "MembershipLib");
  const resources = contract(m, "ResourceLib");
  const resourceAdapters = m.getParameter("resourceAdapters", []);
  const registry = contract(m, "SwarmRegistry", [lifecycle, membership, resources, resourceAdapters]);

  const agents = m.useModule(Identity).identity8004;
  const anchors = m.useModule(Liveness)["8434/AIDRegistry"];
  const tenders = m.useModule(Tenders)["8414/TaskToken"];

  return {
    "8447/SpecValidator": validator,
    "8447/LifecycleLib": lifecycle,
    "8447/MembershipLib": membership,
    "8447/ResourceLib": resources,
    "8447/SwarmRegistry": registry,
    "8447/AllowlistEligibility": contract(m, "AllowlistEligibility", [m.getAccount(0)]),
    "8447/ERC8004Eligibility": contract(m, "ERC8004Eligibility", [agents]),
    "8447/IdentityStateEligibility": contract(m, "IdentityStateEligibility", [anchors]),
    "8447/SwarmTenderAdapter": contract(m, "SwarmTenderAdapter", [registry, tenders]),
  };
});
