import { gunzipSync } from "node:zlib";
import { z } from "zod";
import { FogaError } from "../../errors.ts";
import { inlineBytes } from "../../formats/data-uri.ts";
import { REGISTRATION_TYPE } from "./registration.ts";

/** Of a file, and of what a compressed one unpacks to. */
export const MAX_REGISTRATION_BYTES = 262_144;
const MAX_SERVICES = 16;
const MAX_SKILLS = 64;
export const MAX_ENDPOINT_LENGTH = 2048;

/** What a stranger's file says, cut to size. */
export type Registration = {
  name: string;
  description: string;
  services: { name: string; endpoint: string; version: string }[];
  skills: string[];
  takesX402: boolean;
  isActive: boolean;
  /** Where it departs from the standard. */
  oddities: string[];
};

export type Reading = { registration: Registration } | { problem: string };

const text = (length: number) =>
  z
    .string()
    .catch("")
    .transform((given) => given.slice(0, length).replace(/\p{C}/gu, " ").trim());

const listOf = <Item extends z.ZodType>(item: Item, most: number) =>
  z
    .array(z.unknown())
    .catch([])
    .transform((items) => items.slice(0, most).flatMap((each) => item.safeParse(each).data ?? []) as z.output<Item>[]);

const skillNames = listOf(text(128), MAX_SKILLS);
const services = listOf(
  z.object({
    name: text(32),
    endpoint: z.string().trim().min(1).max(MAX_ENDPOINT_LENGTH),
    version: text(32),
    skills: skillNames,
    a2aSkills: skillNames,
    mcpTools: skillNames,
  }),
  MAX_SERVICES,
);

const fileSchema = z.looseObject({ name: text(200), description: text(1000), services, endpoints: services });

/** Reads a file as tolerantly as the files in use demand. It never throws: a bad one is its own agent's problem. */
export function readRegistration(bytes: Uint8Array): Reading {
  if (bytes.length > MAX_REGISTRATION_BYTES) return { problem: `The file is over ${MAX_REGISTRATION_BYTES} bytes.` };
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return { problem: "The file is not JSON." };
  }
  const { data: file } = fileSchema.safeParse(json);
  if (file === undefined) return { problem: "The file is not a JSON object." };

  const listed = [...file.services, ...file.endpoints].slice(0, MAX_SERVICES);
  const skills = listed.flatMap(({ skills, a2aSkills, mcpTools }) => [...skills, ...a2aSkills, ...mcpTools]);
  const x402 = file.x402Support ?? file.x402support ?? false;
  const odd = {
    "type is missing or not the standard's": file.type !== REGISTRATION_TYPE,
    "name is missing": file.name === "",
    "services are called endpoints": file.endpoints.length > 0,
    "two services have one name": new Set(listed.map(({ name }) => name)).size < listed.length,
    "x402Support is spelled x402support": "x402support" in file,
    "x402Support is not true or false": typeof x402 !== "boolean",
    "registrations is missing or empty": !Array.isArray(file.registrations) || file.registrations.length === 0,
  };
  return {
    registration: {
      name: file.name,
      description: file.description,
      services: listed.map(({ name, endpoint, version }) => ({ name, endpoint, version })),
      skills: [...new Set(skills)].filter(Boolean).slice(0, MAX_SKILLS),
      takesX402: typeof x402 === "object" ? Object(x402).enabled !== false : x402 === true,
      isActive: file.active !== false,
      oddities: Object.entries(odd).flatMap(([oddity, isSo]) => (isSo ? [oddity] : [])),
    },
  };
}

/** Reads a file that its URI carries. Gives undefined for a URI that leads elsewhere. */
export async function readInlineRegistration(uri: string): Promise<Reading | undefined> {
  const [head] = /^data:[^,]{0,256},/i.exec(uri) ?? [""];
  if (head === "" && !uri.startsWith("{")) return undefined;

  // Plain JSON also comes with no scheme, or under a head that promises base64.
  const plain = readRegistration(Buffer.from(uri.slice(head.length)));
  if (head === "" || "registration" in plain) return plain;
  try {
    const bytes = await inlineBytes(uri);
    const isPacked = /;enc=gzip[;,]/i.test(head);
    return readRegistration(isPacked ? gunzipSync(bytes, { maxOutputLength: MAX_REGISTRATION_BYTES }) : bytes);
  } catch (error) {
    if (error instanceof FogaError) return { problem: error.message };
    return { problem: `The file is not gzip, or unpacks to over ${MAX_REGISTRATION_BYTES} bytes.` };
  }
}
