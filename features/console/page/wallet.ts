import type { BuiltCall } from "../../../node/catalog/answer.ts";

type Provider = { request(call: { method: string; params?: unknown[] }): Promise<unknown> };

/** Who may sign, by their role, and on which chain. */
type Signers = { chainId: number; roles: Record<string, string> };

const provider = () => (window as { ethereum?: Provider }).ethereum;

export const hasWallet = () => provider() !== undefined;

async function request<Result = string>(method: string, ...params: unknown[]): Promise<Result> {
  const wallet = provider();
  if (wallet === undefined) throw new Error("This browser has no wallet.");
  return (await wallet.request({ method, params })) as Result;
}

const quantity = (value: number | string) => `0x${BigInt(value).toString(16)}`;

export const accounts = () => request<string[]>("eth_requestAccounts");

/** The wallet's account among those who may sign, with the wallet on their chain. */
async function connect({ chainId, roles }: Signers): Promise<string> {
  const wanted = Object.values(roles).map((address) => address.toLowerCase());
  const account = (await accounts()).find((each) => wanted.includes(each.toLowerCase()));
  if (account === undefined) {
    const names = Object.entries(roles).map(([role, address]) => `the ${role}'s account (${address})`);
    throw new Error(`Switch your wallet to ${names.join(" or ")}.`);
  }

  const isOnChain = async () => Number(await request("eth_chainId")) === chainId;
  if (await isOnChain()) return account;
  await request("wallet_switchEthereumChain", { chainId: quantity(chainId) });
  if (await isOnChain()) return account;
  throw new Error(`Switch your wallet to chain ${chainId}.`);
}

export function signText(account: string, text: string): Promise<string> {
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16).padStart(2, "0"));
  return request("personal_sign", `0x${bytes.join("")}`, account);
}

export const signTyped = async (signers: Signers, typed: unknown) =>
  request("eth_signTypedData_v4", await connect(signers), JSON.stringify(typed));

/** Gives the transaction's hash. */
export async function send(signers: Signers, { to, value, data }: BuiltCall): Promise<string> {
  const from = await connect(signers);
  return request("eth_sendTransaction", { from, to, data, value: quantity(value), chainId: quantity(signers.chainId) });
}
