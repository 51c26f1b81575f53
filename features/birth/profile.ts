import type { CellConfig } from "../../node/config.ts";

/** How a cell presents itself at its birth. Its endpoints follow when its documents are published. */
export const profileOf = ({ presence: { name, description, image } }: CellConfig) => ({ name, description, image });
