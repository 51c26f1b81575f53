import { isAddressEqual } from "viem";
import { isCellCode } from "../../core/cell/recognition.ts";
import { nameOfPair } from "../../core/cell/scope.ts";
import { safetyOf } from "../../core/cell/status.ts";
import { livenessOf } from "../../features/identity/liveness.ts";
import { missingPairs } from "../../features/identity/scope.ts";
import { standingOf } from "../../features/identity/standing.ts";
import { rolesOf } from "../../features/identity/status.ts";
import { whyNotSatisfied } from "../../features/safety/gate.ts";
import { type Checks, fail, pass, warn } from "./check.ts";

const SUPPORTED_REVISION = 1n;

export const accountChecks: Checks = {
  async revision({ account, address, world }) {
    if (!isCellCode(world.cell, await world.reader.code(address))) {
      return fail("It is not a clone of this world's cell account. Move the cell with `foga cell migrate`.");
    }
    const revision = await account.read("REVISION");
    if (revision === SUPPORTED_REVISION) return pass(`Revision ${revision}.`);
    return fail(`It is revision ${revision}, and this release runs revision ${SUPPORTED_REVISION}.`);
  },

  async roles(cell) {
    const { identity } = cell.config;
    const found = await rolesOf(cell);
    const named = { guardian: identity.guardian, recovery: identity.recovery ?? identity.owner };
    for (const role of ["guardian", "recovery"] as const) {
      if (isAddressEqual(found[role], named[role])) continue;
      return fail(
        `The account's ${role} is ${found[role]}, not ${named[role]}. If you changed it, set identity.${role}.`,
      );
    }
    const validUntil = await cell.account.read("operatorValidUntil");
    if (validUntil === 0n || validUntil > (await cell.chain.now())) return pass("As the cell's file names them.");
    return fail("The operator has expired. Renew it with `foga cell operator_rotate --valid-until`.");
  },

  async liveness({ world, address }) {
    const anchors = await livenessOf(world, address);
    const dead = anchors.find(({ state, agentId }) => state === "RETIRED" || agentId === null);
    if (dead?.state === "RETIRED") return fail(`It is RETIRED, and its successor is ${dead.successor ?? "not named"}.`);
    if (dead) return fail(`In ${dead.registry} it is bound to no agent of this world. Run \`foga cell init\`.`);

    const stale = anchors.find(({ state }) => state === "STALE");
    if (stale?.agentId == null) return pass("ACTIVE.");
    const holder = await world.identity.registry.read("ownerOf", [stale.agentId]);
    if (!isAddressEqual(holder, address)) return fail(`It is STALE, since its agent now belongs to ${holder}.`);
    return warn("It is STALE. A running node sends a heartbeat, and so does `foga cell aid_heartbeat`.");
  },

  async safety({ account }) {
    const safety = await safetyOf(account);
    return safety.verdict === "Satisfied" ? pass("Satisfied.") : fail(whyNotSatisfied(safety));
  },

  async "allowed calls"(cell) {
    const missing = (await missingPairs(cell)).map((pair) => nameOfPair(cell.world, pair));
    if (missing.length === 0) return pass("The account allows every call that the node needs.");
    return fail(`Missing: ${missing.join(", ")}. The owner opens them with \`foga cell scope_open\`.`);
  },
};

export const standingChecks: Checks = {
  async attested({ config, world, address }) {
    const trust = config.identity.standing;
    if (trust === undefined) return warn("The file has no identity.standing. Some demanders ask for standing.");
    const { level } = await standingOf(world, address, trust);
    return level > 0
      ? pass(`Level ${level}.`)
      : warn("No issuer in identity.standing attests the cell now. Ask one to.");
  },
};
