/** Work that is this process's alone, until it lets go. */
export type Claim = {
  /** Fires if the claim ends before it is released, as when the database restarts. Another may then have it. */
  lost: AbortSignal;
  /** Does `work`, all of whose writes to the store are refused once the claim is lost. */
  guard<T>(work: () => Promise<T>): Promise<T>;
  /** With `isOver` nobody will do that work again. It never fails. */
  release(isOver: boolean): Promise<void>;
};

/** The live processes that have joined under one name. */
export type Company = {
  /** Joins, unless this process is a member already, and names the members. */
  rollCall(): Promise<{ self: string; members: string[] }>;
  /** It never fails. */
  leave(): Promise<void>;
};

export type Claims = {
  /** Whether processes on other machines may hold them. */
  isShared: boolean;
  /** Undefined while another has it, in this process or any other. */
  take(name: string): Promise<Claim | undefined>;
  /** Unless claims are shared, each process takes itself for the only member. */
  company(name: string): Company;
};
