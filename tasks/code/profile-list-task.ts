import { type Artifact, nameOf } from "../../agent/models/local/artifact.ts";
import { defaultProfileName, type Profile, profileNames, readProfile } from "../../agent/models/local/profile.ts";
import { standingOf } from "../../agent/models/local/qualification.ts";
import { PROGRAM } from "../invocation.ts";
import { columns, command, grouped } from "../terminal.ts";

export default ({ json }: { json: boolean }) =>
  command(json, async (terminal) => {
    const names = await profileNames();
    const profiles = await Promise.all(names.map((name) => readProfile(name).then(shownProfile)));
    terminal.document({ profiles });
    if (profiles.length === 0) return terminal.line(`There is no profile. Pin one: ${PROGRAM} code profile add --help`);

    const rows = profiles.map(({ name, isDefault, weights, contextSize, isQualified, why }) => [
      isDefault ? `${name} (default)` : name,
      weights.file,
      grouped(contextSize),
      `${isQualified ? "qualified" : "unqualified"}: ${why}`,
    ]);
    for (const line of columns([["Profile", "Weights", "Context", "Standing"], ...rows])) terminal.line(line);
  });

export async function shownProfile(profile: Profile) {
  const { name, host, contextSize } = profile;
  const shown = (pinned: Artifact) => ({ file: nameOf(pinned), size: pinned.size, sha256: pinned.sha256 });
  const [server, weights] = [shown(profile.server), shown(profile.weights)];
  const isDefault = name === (await defaultProfileName());
  return { name, isDefault, host, server, weights, contextSize, ...(await standingOf(profile)) };
}
