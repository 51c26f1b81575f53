type Unit = { name: string; decimals: number };

const ETHER: Unit = { name: "ETH", decimals: 18 };
const ROUNDED = new Intl.NumberFormat("en-US", {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 4,
  roundingPriority: "morePrecision",
  roundingMode: "trunc",
});
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** An amount in smallest units, cut to a length for reading. What is to be signed is never shown through this. */
export const amount = (smallest: string | bigint, { name, decimals }: Unit = ETHER) =>
  `${ROUNDED.format(`${smallest}e-${decimals}` as `${number}`)} ${shortened(name)}`;

/** A hash or an address by its two ends. Any other text stays whole. */
export const shortened = (text: string) => text.replace(/(0x[\da-f]{6})[\da-f]{30,}([\da-f]{4})/gi, "$1…$2");

/** From an ISO time or Unix milliseconds. A stranger's deadline can lie beyond any calendar. */
export function moment(time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? "Far in the future" : MOMENT.format(date);
}

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

export const messageOf = (error: unknown) =>
  error instanceof Object && "message" in error ? String(error.message) : String(error);
