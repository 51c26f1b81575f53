import { hash } from "node:crypto";
import { isOpen } from "../../core/store/jobs.ts";
import type { Catalog, HandOut } from "./catalog.ts";

type Pointer = { cell: string; job: string };

/**
 * On PostgreSQL a queue decides which replica runs a job that nobody is running. Replicas share one if they have the
 * keys of the same cells. The job's claim, not its message, is what keeps it from running twice.
 */
export async function openJobQueues(catalogs: readonly Catalog[]) {
  const shared = catalogs.filter(({ cell }) => cell.store.claims.isShared);
  const queues = new Map<string, Awaited<ReturnType<typeof queueFor>>>();
  const close = async () => void (await Promise.all(queues.values().map((queue) => queue.close())));
  try {
    for (const [url, together] of Map.groupBy(shared, ({ cell }) => cell.config.store)) {
      queues.set(url, await queueFor(url, together));
    }
  } catch (error) {
    await close();
    throw error;
  }

  return {
    close,

    handOutFor({ cell: { config, store } }: Catalog): HandOut | undefined {
      const queue = queues.get(config.store);
      return queue && (({ id }) => queue.send(hash("sha256", `${store.name} ${id}`), { cell: store.name, job: id }));
    },
  };
}

async function queueFor(url: string, catalogs: readonly Catalog[]) {
  const { openQueue } = await import("../../core/store/postgres/queue.ts");
  const byCell = new Map(catalogs.map((catalog) => [catalog.cell.store.name, catalog]));

  return openQueue<Pointer>(url, {
    name: `jobs-${hash("sha1", [...byCell.keys()].sort().join())}`,
    onTrouble: (reason) => catalogs[0]?.cell.log.warn({ reason }, "The queue of jobs is in trouble"),

    async take(pointer) {
      const catalog = byCell.get(pointer.cell);
      const job = await catalog?.cell.store.jobs.find(pointer.job);
      if (job && isOpen(job)) await catalog?.takeUp(job);
    },
  });
}
