import { namesIn } from "../../agent/harness/git.ts";
import { scriptsOf } from "../../agent/harness/runners.ts";
import { protectedPathspecs } from "../../agent/harness/task.ts";
import { localVerifier } from "../../agent/harness/verify.ts";
import { quote } from "../../core/formats/quote.ts";
import { checkOn, type RebuildParameters } from "./rebuild.ts";

const IDLE_PATCH = "diff --git a/.foga-trial b/.foga-trial\nnew file mode 100644\nindex 0000000..e69de29\n";

/** Why a buyer's task would pay a worker who did nothing, or could pay nobody. */
export const flawOf = (source: RebuildParameters): Promise<string | undefined> =>
  checkOn(source, async ({ repository, task }) => {
    const named = protectedPathspecs({ ...task, protected: source.assignment.protected });
    const guarded = namesIn(await repository.git(["ls-files", "-z", "--", ...named]));
    if (guarded.length === 0) {
      return "Nothing is protected among the published files, so a patch that rewrites the tests would be paid. Name them in protected.";
    }
    const started = scriptsOf(task.checks);
    const open = source.files.find(({ path }) => started.includes(path) && !guarded.includes(path));
    if (open)
      return `A check starts ${quote(open.path)}, so a patch that empties it would be paid. Name it in protected.`;

    const { verdict, reason } = await localVerifier({ repository }).verify({ ...task, protected: [] }, IDLE_PATCH);
    if (verdict === "Accepted") return "The checks pass already, so a patch that does nothing would be paid.";
    return verdict === "Failed" ? undefined : `The checks cannot judge anything. ${reason}`;
  });
