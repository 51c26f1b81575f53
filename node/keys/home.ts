import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The folder of the user's wallets and cells. */
export const fogaHome = () => resolve(process.env.FOGA_HOME || join(homedir(), ".foga"));
