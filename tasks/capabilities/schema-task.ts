import { stringify } from "../../core/formats/json.ts";
import { modesOf } from "../../node/capability.ts";
import { describeOffer } from "../../node/entrances/http/listing.ts";
import { command } from "../terminal.ts";
import { capabilityNamed } from "./lookup.ts";

/** A schema is JSON for people too. */
export default ({ name, json }: { name: string; json: boolean }) =>
  command(json, async () => {
    const capability = capabilityNamed(name);
    const description = describeOffer({ capability, modes: modesOf(capability) });
    console.log(stringify(description, 2));
    return description;
  });
