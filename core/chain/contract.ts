import {
  type Abi,
  type AbiEvent,
  type Address,
  type ContractEventArgs,
  type ContractEventName,
  type ContractFunctionArgs,
  type ContractFunctionName,
  type ContractFunctionReturnType,
  decodeFunctionResult,
  type EncodeEventTopicsParameters,
  encodeEventTopics,
  encodeFunctionData,
  type GetEventArgs,
  type Hex,
  isAddressEqual,
  type Log,
  parseEventLogs,
} from "viem";
import { FogaError } from "../errors.ts";
import { type Call, encodeCall, type Landed, type Linkable } from "./call.ts";
import type { BlockRange, Reader } from "./reader.ts";
import { Revert } from "./revert.ts";

type View = "view" | "pure";
type Write = "nonpayable" | "payable";

/** A function without parameters may be called without the empty list. */
type Arguments<Args, Options> = readonly [] extends Args
  ? [args?: Args, options?: Options]
  : [args: Args, options?: Options];

type EventArgs<abi extends Abi, Name extends ContractEventName<abi>> = GetEventArgs<
  abi,
  Name,
  { EnableUnion: false; IndexedOnly: false; Required: true }
>;

/**
 * A deployed contract, typed by its ABI. It reads, encodes and decodes; it never sends.
 *
 * @example
 * await token.read("ownerOf", [tokenId]);
 * const fund = token.call("fundTask", [tokenId, reward], { value: reward });
 * const { submissionId } = token.event("FulfillmentSubmitted", landed);
 */
export class Contract<const abi extends Abi = Abi> {
  readonly reader: Reader;
  readonly abi: abi;
  readonly address: Address;

  constructor(reader: Reader, abi: abi, address: Address) {
    this.reader = reader;
    this.abi = abi;
    this.address = address;
  }

  /** The same contract, read at one block. */
  at(blockNumber: bigint): Contract<abi> {
    return new Contract(this.reader.at(blockNumber), this.abi, this.address);
  }

  async read<Name extends ContractFunctionName<abi, View>, const Args extends ContractFunctionArgs<abi, View, Name>>(
    functionName: Name,
    ...[args, options]: Arguments<ContractFunctionArgs<abi, View, Name> & Args, { from?: Address }>
  ): Promise<ContractFunctionReturnType<abi, View, Name, Args>> {
    const request = { abi: this.abi as Abi, functionName: functionName as string, args: (args ?? []) as unknown[] };
    const data = await this.reader.call({ ...options, to: this.address, data: encodeFunctionData(request) });
    if (data === "0x") throw new Revert(data, `${this.address} gave no answer to ${functionName}`);
    return decodeFunctionResult({ ...request, data }) as ContractFunctionReturnType<abi, View, Name, Args>;
  }

  call<Name extends ContractFunctionName<abi, Write>>(
    functionName: Name,
    ...[args, options]: Arguments<Linkable<ContractFunctionArgs<abi, Write, Name>>, { value?: bigint; gas?: bigint }>
  ): Call {
    return {
      to: this.address,
      value: 0n,
      ...options,
      ...encodeCall(this.abi, functionName, (args ?? []) as unknown[]),
    };
  }

  /** The arguments of each such event that this contract emitted. */
  events<Name extends ContractEventName<abi>>(eventName: Name, { logs }: Pick<Landed, "logs">): EventArgs<abi, Name>[] {
    const ours = logs.filter((log) => isAddressEqual(log.address, this.address));
    return this.#decode(eventName, ours).map((log) => log.args);
  }

  /** The arguments of the first such event, which must be there. */
  event<Name extends ContractEventName<abi>>(eventName: Name, landed: Pick<Landed, "logs">): EventArgs<abi, Name> {
    const [first] = this.events(eventName, landed);
    if (first === undefined) throw new FogaError(`${this.address} did not emit ${eventName}, as it should have.`);
    return first;
  }

  /** Such events from the chain's history, oldest first. */
  async scan<Name extends ContractEventName<abi>>(
    eventName: Name,
    { args, ...range }: BlockRange & { args?: ContractEventArgs<abi, Name> } = {},
  ): Promise<(Log<bigint, number, false> & { args: EventArgs<abi, Name> })[]> {
    const topics = encodeEventTopics({
      abi: this.#eventAbi(eventName),
      eventName,
      args,
    } as EncodeEventTopicsParameters);
    return this.#decode(
      eventName,
      await this.reader.logs({ address: this.address, topics: topics as Hex[], ...range }),
    );
  }

  #eventAbi(eventName: string): AbiEvent[] {
    return this.abi.filter((entry): entry is AbiEvent => entry.type === "event" && entry.name === eventName);
  }

  #decode<Name extends ContractEventName<abi>>(eventName: Name, logs: Log[]) {
    const decoded: unknown = parseEventLogs({ abi: this.#eventAbi(eventName), logs });
    return decoded as (Log<bigint, number, false> & { args: EventArgs<abi, Name> })[];
  }
}

/** Finds a world's contract by its id in the address book, such as `8414/TaskToken`. */
export type Locate = <const abi extends Abi>(id: string, abi: abi) => Contract<abi>;
