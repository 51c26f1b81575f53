/** Decimals as integers of one common scale, so that no digit is lost. */
function scaled(decimals) {
  const parts = decimals.map((decimal) => decimal.split("."));
  const places = Math.max(...parts.map(([, fraction = ""]) => fraction.length));
  return parts.map(([whole, fraction = ""]) => BigInt(whole + fraction.padEnd(places, "0")));
}

const CHECKS = [
  {
    pattern: /^(\w+) = (\w+) \+ (\w+)$/,
    kind: "amount",
    test([total, first, second], tolerance = "0") {
      const [t, a, b, allowed] = scaled([total, first, second, String(tolerance)]);
      const holds = t - a - b <= allowed && a + b - t <= allowed;
      return [holds, `${total} is ${holds ? "" : "not "}within ${tolerance} of ${first} + ${second}`];
    },
  },
  {
    pattern: /^(\w+) <= (\w+)$/,
    kind: "date",
    test: ([earlier, later]) => [earlier <= later, `${earlier} is ${earlier <= later ? "not " : ""}after ${later}`],
  },
];

/** A rule that cannot be understood, or that lacks a value, is unknown: it neither passes nor fails. */
export function applyRule({ check, tolerance }, fields) {
  const known = CHECKS.find(({ pattern }) => pattern.test(check));
  const names = known?.pattern.exec(check).slice(1) ?? [];
  const operands = names.map((name) => fields.find((field) => field.name === name && field.kind === known.kind));
  if (known === undefined || operands.includes(undefined)) {
    return { verdict: "unknown", note: "the check is not one that this skill knows" };
  }

  const problems = operands.filter(({ value }) => value === null).map(({ name, problem }) => `${name}: ${problem}`);
  if (problems.length > 0) return { verdict: "unknown", note: problems.join("; ") };

  const values = operands.map(({ value }) => value);
  const [holds, note] = known.test(values, tolerance);
  return { verdict: holds ? "pass" : "fail", note };
}
