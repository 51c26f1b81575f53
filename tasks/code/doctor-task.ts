import { tmpdir } from "node:os";
import { readableFrom } from "../../agent/harness/copy.ts";
import { usualTerms } from "../../agent/harness/usual-terms.ts";
import { missingProgramOf } from "../../agent/harness/verify.ts";
import { defaultProfileName } from "../../agent/models/local/profile.ts";
import { FogaError } from "../../core/errors.ts";
import { assertWritableFolder } from "../../core/files.ts";
import { cacheDir } from "../../core/places.ts";
import { openSandbox } from "../../core/sandbox/command.ts";
import { EXIT } from "../terminal.ts";
import { atDesk, type Desk, withRepository } from "./desk.ts";
import { toolchainOf } from "./drive.ts";
import { ownWallets } from "./identity.ts";
import { shelfOf } from "./terms.ts";

export default (args: { toolchain?: string; json: boolean }) =>
  atDesk(args, async (desk) => {
    const probes: Record<string, () => Promise<string>> = {
      repository: () => probeRepository(desk, toolchainOf(args)),
      async workspaces() {
        await Promise.all([cacheDir(), tmpdir()].map(assertWritableFolder));
        return `in ${cacheDir()}`;
      },
      async identity() {
        const [wallet] = await ownWallets(desk.store);
        return wallet ? `${wallet.addresses.owner} (${wallet.dir})` : "none yet; the first task makes a wallet";
      },
      async model() {
        const name = await defaultProfileName();
        return name ? `the profile ${name}` : "no profile, so a run needs --model and --model-name";
      },
    };

    const findings = [];
    for (const [name, probe] of Object.entries(probes)) {
      const finding = await probe().then(
        (detail) => ({ name, ok: true, detail }),
        (error: unknown) => {
          if (!(error instanceof FogaError)) throw error;
          return { name, ok: false, detail: `${error.message} ${error.next ?? ""}`.trim() };
        },
      );
      desk.terminal.line(finding.ok ? ["ok    ", "green"] : ["FAIL  ", "red"], `${name}: ${finding.detail}`);
      findings.push(finding);
    }
    const isReady = findings.every(({ ok }) => ok);
    desk.terminal.document({ isReady, findings });
    if (!isReady) process.exitCode = EXIT.notReady;
  });

/** It takes the sandbox, git in it, a commit, and the program of each check. */
const probeRepository = ({ store }: Desk, toolchain: string[]) =>
  withRepository(process.cwd(), async (repository) => {
    const { root } = repository;
    const head = await repository.commitOf("HEAD");
    const { checks } = (await shelfOf(store, root).selected()) ?? (await usualTerms(repository, head));
    const sandbox = await openSandbox({
      workspace: root,
      isReadOnly: true,
      toolchain: readableFrom({ repository, toolchain }),
    });
    const programs = await Promise.all(checks.map((check) => missingProgramOf(sandbox, check))).finally(sandbox.close);
    const missing = programs.find(Boolean);
    if (missing)
      throw new FogaError(`The sandbox has no program ${missing}.`, { next: "Lend its folder with --toolchain." });
    return `${root} at ${head.slice(0, 8)}, read in the sandbox, checked by ${checks.join("; ")}`;
  });
