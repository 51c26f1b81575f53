import {
  type Address,
  concat,
  domainSeparator,
  encodeAbiParameters,
  type Hex,
  hashStruct,
  keccak256,
  type LocalAccount,
  type SignableMessage,
  type TypedData,
  type TypedDataDomain,
  toBytes,
  zeroAddress,
  zeroHash,
} from "viem";
import { hashMessage, hashTypedData, wrapTypedDataSignature } from "viem/experimental/erc7739";
import type { Call } from "../chain/call.ts";
import { FogaError } from "../errors.ts";
import { keccakText } from "../formats/json.ts";
import type { CellAccount } from "./contracts.ts";

/** An EIP-712 type in its domain. */
export type Form = {
  domain: TypedDataDomain;
  types: TypedData;
  primaryType: string;
};
type TypedMessage = Form & { message: Record<string, unknown> };

type Key = Required<Pick<LocalAccount, "sign">>;

/** The messages by which ERC-2612 and ERC-3009 move the token that verifies them. */
const TOKEN_TYPES = ["Permit", "TransferWithAuthorization", "ReceiveWithAuthorization"];

/** The cell's signature of a plain message. Only its owner's key can make one. */
export function signMessageAsOwner(owner: Key, account: CellAccount, message: SignableMessage): Promise<Hex> {
  return owner.sign({ hash: hashMessage({ message, verifierDomain: domainOf(account) }) });
}

export async function signAsOwner(owner: Key, account: CellAccount, typed: TypedMessage): Promise<Hex> {
  return wrapTypedDataSignature({ ...typed, signature: await signNested(owner, account, typed) });
}

/** The cell's signature by its operator's key. It carries the whole struct, from which the account learns its type. */
export async function signAsOperator(operator: Key, account: CellAccount, typed: TypedMessage): Promise<Hex> {
  const signature = concat([await signNested(operator, account, typed), encodeStruct(typed)]);
  return wrapTypedDataSignature({ ...typed, signature });
}

/**
 * The owner's call that opens a type to the operator's signature, or closes it. A permit or a transfer authorization
 * is tied to its token's cap. Any other type that moves a token must be described by `moves`.
 */
export function setSigningRule(account: CellAccount, form: Form, isOpen: boolean, moves = tokenMovedBy(form)): Call {
  const amountField = fieldsOf(form, form.primaryType).findIndex(({ name }) => name === moves?.amountField) + 1;
  if (moves !== undefined && amountField === 0) {
    throw new FogaError(
      `${form.primaryType} has no field "${moves.amountField}", so no cap could limit what it moves.`,
    );
  }
  const rule = { isOpen, token: moves?.token ?? zeroAddress, amountField };
  return account.call("setSigningRule", [domainSeparator(form), typeHashOf(form), rule]);
}

export const signingRuleOf = (account: CellAccount, form: Form) =>
  account.read("signingRuleOf", [domainSeparator(form), typeHashOf(form)]);

/** The call, for the cell itself to make, that charges a message to its token's cap before the operator signs it. */
export function registerSignedSpend(account: CellAccount, typed: TypedMessage): Call {
  return account.call("registerSignedSpend", [domainSeparator(typed), encodeStruct(typed)]);
}

function tokenMovedBy({ domain, primaryType }: Form): { token: Address; amountField: string } | undefined {
  if (!TOKEN_TYPES.includes(primaryType)) return undefined;
  if (domain.verifyingContract === undefined) throw new FogaError(`The domain of this ${primaryType} names no token.`);
  return { token: domain.verifyingContract, amountField: "value" };
}

const domainOf = ({ reader, address }: CellAccount) => ({
  name: "FOGA Cell",
  version: "1",
  chainId: reader.chainId,
  verifyingContract: address,
  salt: zeroHash,
});

const signNested = (key: Key, account: CellAccount, typed: TypedMessage) =>
  key.sign({ hash: hashTypedData({ ...typed, verifierDomain: domainOf(account) }) });

// viem hashes a struct but does not export the encoding that it hashes, which is what the account must see.

const fieldsOf = ({ types }: Form, type: string) => types[type] ?? [];

function typeHashOf(form: Form): Hex {
  const reached = new Set([form.primaryType]);
  for (const struct of reached) {
    for (const { type } of fieldsOf(form, struct)) {
      const element = type.replace(/\[.*/, "");
      if (element in form.types) reached.add(element);
    }
  }
  const describe = (struct: string) =>
    `${struct}(${fieldsOf(form, struct)
      .map(({ type, name }) => `${type} ${name}`)
      .join(",")})`;
  return keccakText([form.primaryType, ...[...reached].slice(1).sort()].map(describe).join(""));
}

function encodeStruct(typed: TypedMessage): Hex {
  const words = fieldsOf(typed, typed.primaryType).map(({ type, name }) =>
    encodeField(typed, type, typed.message[name]),
  );
  return concat([typeHashOf(typed), ...words]);
}

function encodeField(form: Form, type: string, value: unknown): Hex {
  if (Array.isArray(value)) {
    const element = type.slice(0, type.lastIndexOf("["));
    return keccak256(concat(["0x", ...value.map((item) => encodeField(form, element, item))]));
  }
  if (type in form.types)
    return hashStruct({ types: form.types, primaryType: type, data: value as Record<string, unknown> });
  if (type === "string") return keccakText(value as string);
  if (type === "bytes") return keccak256(toBytes(value as Hex));
  return encodeAbiParameters([{ type }], [value]);
}
