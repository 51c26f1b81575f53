import { type Logger, pino } from "pino";

/** What the cells of one process have in common: their connections, stores and followers. */
export type Commons = ReturnType<typeof createCommons>;

type Part = { opening: Promise<unknown>; close(): Promise<unknown> };

/**
 * Cells that are opened with one commons share whatever their files name alike. It is closed after all of them.
 *
 * @example
 * const commons = createCommons();
 * const cell = await openCell({ configPath, features: FEATURES, commons });
 * await commons.close();
 */
export function createCommons(log: Logger = pino({ enabled: false })) {
  const parts = new Map<string, Part>();
  const serials = new Map<object, number>();
  const serialOf = (made: object) => serials.get(made) ?? serials.set(made, serials.size).get(made);

  return {
    /** For what concerns no one cell. */
    log,

    /** Opens a part once for each key. An object in a key stands for itself, not for its content. */
    async share<T>(
      key: (string | object | undefined)[],
      open: () => Promise<T>,
      close?: (part: T) => Promise<unknown>,
    ): Promise<T> {
      const name = JSON.stringify(key.map((word) => (typeof word === "object" ? serialOf(word) : word)));
      if (!parts.has(name)) {
        const opening = open();
        parts.set(name, { opening, close: () => opening.then(close, () => {}) });
        opening.catch(() => parts.delete(name));
      }
      return parts.get(name)?.opening as Promise<T>;
    },

    /** The latest first, since a part is made from earlier ones. */
    async close(): Promise<void> {
      for (const part of [...parts.values()].reverse()) await part.close();
      parts.clear();
    },
  };
}
