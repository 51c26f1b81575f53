/** One measured figure. `ratio` is figure over baseline; `target` bounds the figure, or for a time the ratio. */
export type Row = {
  id: string;
  work: string;
  unit: "gas" | "s";
  figure: number;
  baseline: number;
  ratio: number;
  target: number;
  met: boolean;
  /** The bound that we aim for once the target is met. */
  goal?: number;
  transactions?: { figure: number; baseline?: number; target?: number; goal?: number };
  /** Bytes of `data:` URIs that the measured transactions carried. */
  documentBytes?: number;
};

export const ratioOf = (figure: number, baseline: number) => Number((figure / baseline).toFixed(3));
