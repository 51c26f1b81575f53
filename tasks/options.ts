import { ArgumentType } from "hardhat/types/arguments";

/** An option that takes text and has no default. */
export const optional = <Name extends string>(name: Name, description: string) =>
  ({ name, description, type: ArgumentType.STRING_WITHOUT_DEFAULT, defaultValue: undefined }) as const;

export const jsonFlag = {
  name: "json",
  description: "Print one JSON document on stdout, and everything else on stderr",
} as const;
