const AMOUNT = /^([-+\u2212]?)((?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?)(.*)$/s;

/** What follows would make the number another one: 1.250,50 or 1'250 or 1e6 or 250- */
const RUNS_ON = /^([.,'\u2019_]\d|e[-+]?\d|-(\s|$))/i;
const GROUPED_BY_SPACES = /^[-+\u2212]?\d{1,3}\s\d{3}(?!\d)/;

function readAmount(text) {
  const [, sign, digits, rest] = AMOUNT.exec(text) ?? [];
  if (digits === undefined || RUNS_ON.test(rest) || GROUPED_BY_SPACES.test(text)) return null;
  return (sign === "" || sign === "+" ? "" : "-") + digits.replaceAll(",", "");
}

function readDate(text) {
  const [date, year, month, day] = /^(\d{4})-(\d{2})-(\d{2})(?!\d)/.exec(text) ?? [];
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const lastDay = [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
  return day >= 1 && day <= lastDay ? date : null;
}

const KINDS = {
  text: { read: (text) => text || null, form: "some text" },
  date: { read: readDate, form: "a date written as 2026-03-14" },
  amount: { read: readAmount, form: "an amount written as -1,234.50" },
};

const tidy = (label) => label.trim().replace(/\s+/g, " ").toLowerCase();

/** Each field from the first line that bears its label. One without a value says why in `problem`. */
export function extractFields(text, wanted) {
  const lines = text.split(/\r\n?|\n/);
  const labels = lines.map((line) => tidy(line.slice(0, Math.max(0, line.indexOf(":")))));

  return wanted.map(({ name, kind, label }) => {
    const index = labels.indexOf(tidy(label));
    if (index < 0) return { name, kind, value: null, evidence: [], problem: `no line begins with "${label}:"` };

    const quote = lines[index].trim();
    const { read, form } = KINDS[kind];
    const value = read(quote.slice(quote.indexOf(":") + 1).trim());
    const problem = value === null ? `line ${index + 1} should give ${form}` : undefined;
    return { name, kind, value, evidence: [{ line: index + 1, quote }], problem };
  });
}
