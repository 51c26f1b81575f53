import { dirname, extname, join, resolve } from "node:path";

/** The `foga` command as it stands in the sources. */
export const SOURCE_FOGA = join(import.meta.dirname, "../../bin/foga.ts");

/** The one that tests start. `npm test` names the build's, which is what users get, and starts in half the time. */
export const FOGA = resolve(process.env.FOGA_BIN ?? SOURCE_FOGA);

/** The Hardhat plugin that belongs to it. */
export const PLUGIN = join(dirname(FOGA), `../tasks/plugin${extname(FOGA)}`);
