import { join } from "node:path";
import { backUp } from "../../features/custody/backup.ts";
import { restore } from "../../features/custody/restore.ts";
import { FEATURES } from "../../features/index.ts";
import { outputOf } from "../gates/market.ts";
import { editFile } from "../support/cell.ts";

let serial = 0;

export const optionsOf = ({ configPath }) => ({ configPath, features: FEATURES });

export const freshPath = ({ dir }, ending) => join(dir, `${++serial}.${ending}`);

export async function backupOf(rig) {
  const path = freshPath(rig, "foga");
  await backUp(path, optionsOf(rig));
  return path;
}

/** The store is lost, and the cell starts again on a new one that is filled from the backup. */
export async function restart(rig, backup, { store = freshPath(rig, "sqlite"), ...changes } = {}) {
  editFile(rig.configPath, { store });
  const restored = await restore(backup, optionsOf(rig));
  await rig.reopen({ keys: rig.keys, ...changes });
  return restored;
}

export async function approve(rig, { holdId }) {
  const { toSign } = outputOf(await rig.invoke("hold_status", { holdId }));
  const signature = await rig.keys.owner.signTypedData(toSign.approve);
  return { ...outputOf(await rig.invoke("hold_approve", { holdId, signature })), ...toSign.approve.message };
}

export const confirm = async (rig, keys = []) => approve(rig, await rig.invoke("restore_confirm", { keys }));
