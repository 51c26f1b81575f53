export const code = (text: string | number) => `\`${text}\``;

const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;

export const table = (head: string[], rows: string[][]) =>
  [row(head), `|${"---|".repeat(head.length)}`, ...rows.map(row)].join("\n");

export const page = (parts: string[]) =>
  `<!-- Written by \`node scripts/generate.ts\`, from the code and scripts/reference/. -->\n\n${parts.join("\n\n")}\n`;
