import { type Address, getAddress, type Hex } from "viem";
import type { Reader } from "../chain/reader.ts";
import { type Artifact, allArtifacts, artifactOf, type CodeRanges } from "./bundle.ts";

/** `exact_match` also covers the metadata, and so every byte of the sources, comments included. */
export type Match = "exact_match" | "match";

type Built = Pick<Artifact, "deployedBytecode" | "deployedLinkReferences" | "immutableReferences">;

/** solc's CBOR entry `ipfs: <34 bytes>`. A contract that creates another holds that one's entry too. */
const METADATA_HASH = /a264697066735822[0-9a-f]{68}/g;

/** An ERC-1167 clone, with any arguments after it. */
const CLONE = /^0x363d3d373d3d3d363d73([0-9a-f]{40})5af43d82803e903d91602b57fd5bf3/;

const valueAt = (code: Hex, { start, length }: CodeRanges[number]) =>
  code.slice(2 + start * 2, 2 + (start + length) * 2);

const overwrite = (text: string, at: number, value: string) =>
  text.slice(0, at) + value + text.slice(at + value.length);

/** The last two bytes give the length of the metadata before them. */
const withoutTrailer = (code: string) => code.slice(0, -4 - 2 * Number.parseInt(code.slice(-4), 16));

const librariesOf = (built: Built) => Object.values(built.deployedLinkReferences).flatMap(Object.entries<CodeRanges>);

/** How a contract's code agrees with a build, apart from what deployment fills in. Undefined if it does not. */
export function matchOf(built: Built, code: Hex): Match | undefined {
  const blanks = [...librariesOf(built).map(([, places]) => places), ...Object.values(built.immutableReferences)];

  // A blank gets one value in all its places. Code could otherwise show one address and call another.
  let expected: string = built.deployedBytecode;
  for (const places of blanks) {
    const value = places[0] ? valueAt(code, places[0]) : "";
    for (const { start } of places) expected = overwrite(expected, 2 + start * 2, value);
  }
  if (expected === code) return "exact_match";

  for (const { index, 0: entry } of built.deployedBytecode.matchAll(METADATA_HASH)) {
    const [found] = code.slice(index, index + entry.length).match(METADATA_HASH) ?? [];
    if (found) expected = overwrite(expected, index, found);
  }
  return withoutTrailer(expected) === withoutTrailer(code) ? "match" : undefined;
}

/** The libraries that a contract of this build calls, read from its code. */
export const librariesIn = (built: Built, code: Hex): Record<string, Address> =>
  Object.fromEntries(
    librariesOf(built).flatMap(([name, [place]]) => (place ? [[name, getAddress(`0x${valueAt(code, place)}`)]] : [])),
  );

/** Whether the code at an address is the bundle's contract of this name. Any contract can answer like one. */
export const isBuiltAs = async (reader: Reader, address: Address, contractName: string): Promise<boolean> =>
  matchOf(artifactOf(contractName), await reader.code(address)) !== undefined;

/** The contract of the bundle that has this code. */
export const artifactWith = (code: Hex): Artifact | undefined =>
  allArtifacts().find((artifact) => artifact.deployedBytecode !== "0x" && matchOf(artifact, code));

export function implementationOf(code: Hex): Address | undefined {
  const [, address] = CLONE.exec(code) ?? [];
  return address === undefined ? undefined : getAddress(`0x${address}`);
}
