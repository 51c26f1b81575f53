/** Every local node funds the keys of this phrase. Everyone knows them, so they are refused on any other chain. */
export const DEVELOPMENT_PHRASE = "test test test test test test test test test test test junk";
