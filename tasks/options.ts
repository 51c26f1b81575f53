import { ArgumentType, type PositionalArgumentDefinition } from "hardhat/types/arguments";

/** An option that takes text and has no default. */
export const optional = <Name extends string>(name: Name, description: string) =>
  ({ name, description, type: ArgumentType.STRING_WITHOUT_DEFAULT, defaultValue: undefined }) as const;

export const jsonFlag = {
  name: "json",
  description: "Print one JSON document on stdout, and everything else on stderr",
} as const;

/** `tokenId` as `--token-id`. */
export const flagOf = (option: string) => `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** `holdId` as `HOLD_ID`. */
export const placeholderOf = ({ name }: { name: string }) => name.replace(/[A-Z]/g, "_$&").toUpperCase();

export const isRequired = ({ type, defaultValue }: PositionalArgumentDefinition) =>
  defaultValue === undefined && !type.endsWith("WITHOUT_DEFAULT");

/** What an argument means, as the help and the manual give it. */
export function meaningOf({
  description = "",
  defaultValue,
}: {
  description?: string;
  defaultValue?: unknown;
}): string {
  const usual = [defaultValue ?? []].flat().join();
  return ["", "false", "0"].includes(usual) ? description : `${description} (default: ${usual})`;
}
