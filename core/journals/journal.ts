import type { Db } from "../database/client.ts";
import type { Prisma } from "../database/generated/client.ts";
import type { Tx } from "../database/store.ts";
import type { Lease } from "../queues/worker.ts";
import type { Step } from "./step.ts";

/** The Steps of a Turn or a Session. They are its whole state: resuming is reading them. */
export class Journal {
  #committed: number;

  constructor(
    readonly id: string,
    private readonly lease: Lease,
    readonly steps: Step[] = [],
  ) {
    this.#committed = steps.length;
  }

  static async load(db: Db, id: string, lease: Lease): Promise<Journal> {
    const rows = await db.step.findMany({ where: { journalId: id }, orderBy: { index: "asc" } });
    return new Journal(
      id,
      lease,
      rows.map(({ data }) => data as Step),
    );
  }

  /** The Steps since the last `end`. */
  get run(): Step[] {
    return this.steps.slice(this.steps.findLastIndex(({ kind }) => kind === "end") + 1);
  }

  add(...steps: Step[]): void {
    this.steps.push(...steps);
  }

  /** Stores the Steps added so far together with whatever else they do, or neither. */
  async commit(together?: (tx: Tx) => Promise<unknown>): Promise<void> {
    const data = this.steps
      .map((step, index) => ({ journalId: this.id, index, data: step as Prisma.InputJsonObject }))
      .slice(this.#committed);
    if (data.length === 0 && !together) return;
    await this.lease.transaction(async (tx) => {
      if (data.length > 0) await tx.db.step.createMany({ data });
      await together?.(tx);
    });
    this.#committed += data.length;
    if (data.length > 0) this.lease.progressed();
  }
}
