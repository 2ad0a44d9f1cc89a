import type { Db } from "../database/client.ts";
import { json } from "../database/statements.ts";
import type { Tx } from "../database/store.ts";
import { addExposure, type Exposure, merged } from "../events/exposure.ts";
import type { Lease } from "../queues/worker.ts";
import type { Step } from "./step.ts";

/** The Steps of a Turn or a Session. They are its whole state: resuming is reading them. */
export class Journal {
  #committed: number;
  #exposure: Exposure = [];

  constructor(
    readonly id: string,
    /** With none, it lives in memory, and a commit does nothing. */
    private readonly lease: Lease | undefined,
    readonly steps: Step[] = [],
  ) {
    this.#committed = steps.length;
  }

  static async load(db: Db, id: string, lease: Lease): Promise<Journal> {
    const rows = await db.read<{ data: Step }>`SELECT data FROM "Step" WHERE "journalId" = ${id} ORDER BY index`;
    const steps = rows.map(({ data }) => data);
    return new Journal(id, lease, steps);
  }

  /** The Steps since the last `end`. */
  get run(): Step[] {
    return this.steps.slice(this.steps.findLastIndex(({ kind }) => kind === "end") + 1);
  }

  add(...steps: Step[]): void {
    this.steps.push(...steps);
  }

  /** Notes whose words are about to enter its context. That is stored with the next commit, and so before a model reads them. */
  expose(...exposures: (Exposure | undefined)[]): void {
    this.#exposure = merged(this.#exposure, ...exposures);
  }

  /** Stores the Steps added so far together with whatever else they do, or neither. */
  async commit(together?: (tx: Tx) => Promise<unknown>): Promise<void> {
    const data = this.steps.slice(this.#committed);
    const exposure = this.#exposure;
    if (!this.lease || (data.length === 0 && exposure.length === 0 && !together)) return;
    await this.lease.transaction(async (tx) => {
      if (data.length > 0)
        await tx.db.send`
          INSERT INTO "Step" ("journalId", index, data)
          SELECT ${this.id}, ${this.#committed} + position - 1, step
          FROM jsonb_array_elements(${json(data)}) WITH ORDINALITY AS given (step, position)`;
      if (exposure.length > 0) await addExposure(tx.db, this.id, exposure);
      await together?.(tx);
    });
    this.#committed += data.length;
    if (this.#exposure === exposure) this.#exposure = [];
    if (data.length > 0) this.lease.progressed();
  }
}
