/** What Hardhat must know of a capability before it runs. `node scripts/generate.ts` writes commands.json of these. */
export type Command = { title: string; options: Record<string, { field?: string; description: string }> };
