import { fileURLToPath } from "node:url";

const pathOf = (file: string) => fileURLToPath(new URL(`../../deployments/${file}.json`, import.meta.url));

/** The worlds that exist already, by chain id. */
const BOOKS: Record<number, string> = { 11155111: "sepolia" };

/** The chains where only ERC-8004's registries exist, by chain id. */
const TEMPLATES: Record<number, string> = {
  84532: "base-sepolia",
  11155420: "optimism-sepolia",
  421614: "arbitrum-sepolia",
};

/** The path of the address book that the package ships for a chain. */
export const shippedBook = (chainId: number): string | undefined => BOOKS[chainId] && pathOf(BOOKS[chainId]);

/** The path of what is known to be on a chain: its shipped book, or else the template that a deployment starts from. */
export const shippedAddresses = (chainId: number) =>
  shippedBook(chainId) ?? (TEMPLATES[chainId] && pathOf(`templates/${TEMPLATES[chainId]}`));

/** The chain that a shipped book or template is named for, such as `sepolia`. */
export function shippedChainId(name: string): number | undefined {
  const [id] = Object.entries({ ...BOOKS, ...TEMPLATES }).find(([, shipped]) => shipped === name) ?? [];
  return id === undefined ? undefined : Number(id);
}
