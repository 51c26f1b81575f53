type Close = () => Promise<unknown>;

/**
 * Opens something that is made of several parts, each of which `open` registers with `onClose`. They are closed, the
 * last first, when the whole is closed or when it fails to open.
 */
export async function opening<T extends object>(open: (onClose: (close: Close) => void) => Promise<T>) {
  const closers: Close[] = [];
  async function close(): Promise<void> {
    for (const closeOne of closers.splice(0).reverse()) await closeOne();
  }
  try {
    return { ...(await open((closeOne) => closers.push(closeOne))), close };
  } catch (error) {
    await close();
    throw error;
  }
}
