import { concat, type Hex, numberToHex, pad } from "viem";
import { DECLARED, interfaceIdsOf, UNPUBLISHED } from "../../../core/world/interfaces.ts";
import { callOf } from "../probe.ts";
import { fail, notApplicable, pass, unknown } from "../verdicts.ts";
import { type Check, codeRequest, type Entry, type Patient, type Said } from "./check.ts";

/** ERC-165's id is also the selector of its one function. */
const SUPPORTS_INTERFACE = "0x01ffc9a7";
const NO_INTERFACE = "0xffffffff";
const [NO, YES] = [0, 1].map((bit) => numberToHex(bit, { size: 32 }));

/** Layer 2: what each contract declares by ERC-165. A declaration is a claim, and shows nothing of behaviour. */
export function interfaceChecks({ contracts }: Patient): Check[] {
  const standards = Object.entries(DECLARED).map(([key, members]) => ({ members, ids: interfaceIdsOf(key) }));

  return Object.entries(contracts).flatMap(([id, entry]) => {
    const { members, ids } = standards.find(({ members }) => Object.hasOwn(members, entry.contract)) ?? {};
    const required = members?.[entry.contract];
    if (ids && required) return declarationChecks(id, entry, ids, required);

    const judge = () => notApplicable("its standard asks for no declaration");
    return { layer: 2, subject: id, title: "ERC-165", requests: [], judge };
  });
}

function declarationChecks(subject: string, entry: Entry, ids: Record<string, Hex>, required: string[]): Check[] {
  const heading = { layer: 2, subject, code: codeRequest(subject, entry) } as const;
  const probe = ([name, id]: [string, Hex]) =>
    callOf(entry.address, concat([SUPPORTS_INTERFACE, pad(id, { dir: "right" })]), `${subject} declares ${name}`);
  const failure = (detail: string) =>
    entry.attached?.isOlderBuild
      ? { ...fail(`${detail} (known: the book marks it as an older build)`), known: true as const }
      : fail(detail);
  const isUndecodable = (said: Said) => said !== undefined && said !== YES && said !== NO;

  const others = Object.entries(ids).filter(([name]) => name !== "IERC165" && !required.includes(name));
  const erc165: Check = {
    ...heading,
    title: "ERC-165",
    requests: [probe(["IERC165", SUPPORTS_INTERFACE]), probe(["no interface", NO_INTERFACE]), ...others.map(probe)],
    judge(itself, nothing, ...rest) {
      if ([itself, nothing].some(isUndecodable)) return unknown("its answer is not a boolean");
      if (itself !== YES) return failure("not declared");
      if (nothing !== NO) return failure(`it does not deny ${NO_INTERFACE}, so its answers mean nothing`);
      const also = others.filter((_, index) => rest[index] === YES).map(([name]) => name);
      return pass(also.length > 0 ? `declared, and so is ${also.join(", ")}` : "declared");
    },
  };

  const own = Object.entries(ids).filter(([name]) => required.includes(name));
  const declared = own.map(
    ([name, id]): Check => ({
      ...heading,
      title: name,
      requests: [probe([name, id])],
      judge(said) {
        if (said === YES) return pass(`${id} is declared`);
        if (isUndecodable(said)) return unknown("its answer is not a boolean");
        if (UNPUBLISHED.includes(name)) return unknown(`${id} is not declared, and the standard publishes no id`);
        return failure(`${id} is not declared`);
      },
    }),
  );
  return [erc165, ...declared];
}
