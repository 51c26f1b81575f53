import { PgBoss } from "pg-boss";
import { FogaError } from "../../errors.ts";

type QueueOptions<Message> = {
  name: string;
  take(message: Message): Promise<void>;
  onTrouble(reason: string): void;
};

/** A message only points at work that is on record elsewhere, and is sent again while that waits. So none is kept. */
const QUEUE = { policy: "short", retryLimit: 0, expireInSeconds: 60, retentionSeconds: 600, deleteAfterSeconds: 1 };
const WORK = { pollingIntervalSeconds: 0.5, batchSize: 10, burstWhenBatchFull: true };
const SWEEP_SECONDS = 300;

/** Each message goes to one of the processes that have opened the queue. Of those with one key, one waits at a time. */
export async function openQueue<Message extends object>(url: string, { name, take, onTrouble }: QueueOptions<Message>) {
  const boss = new PgBoss({
    connectionString: url,
    application_name: "foga queue",
    max: 2,
    schedule: false,
    maintenanceIntervalSeconds: SWEEP_SECONDS,
  });
  // Only its words go on: the driver's errors can hold the client, and so its password.
  const report = ({ message }: { message: string }) => onTrouble(message);
  boss.on("error", report);

  try {
    await boss.start();
    await boss.createQueue(name, QUEUE);
    await boss.work<Message>(name, WORK, async (jobs) => {
      await Promise.all(jobs.map(({ data }) => take(data).catch(report)));
    });
  } catch (error) {
    await boss.stop({ graceful: false }).catch(() => {});
    throw new FogaError(`The queue of jobs cannot be opened (${(error as Error).message}).`, {
      next: "The database must be running, and its user must be allowed to create the schema pgboss.",
    });
  }

  return {
    send: (key: string, message: Message) => boss.send(name, message, { singletonKey: key }).then(() => {}, report),
    close: () => boss.stop().catch(report),
  };
}
