import type {
  ArgumentType,
  ContractOptions,
  IgnitionModuleBuilder,
  LibraryOptions,
} from "@nomicfoundation/ignition-core";
import { artifactOf } from "../../core/world/bundle.ts";

export const bundledArtifact = (name: string) => ({ _format: "hh3-artifact-1", ...artifactOf(name) });

/** Deploys from the bundle, so that a world needs no compiler and is the same in every project. */
export function contract(m: IgnitionModuleBuilder, name: string, args: ArgumentType[] = [], options?: ContractOptions) {
  return m.contract(name, bundledArtifact(name), args, options);
}

export function library(m: IgnitionModuleBuilder, name: string, options?: LibraryOptions) {
  return m.library(name, bundledArtifact(name), options);
}
