import { createHash } from "node:crypto";

/** Names what GitHub gives no id. */
export const digest = (...facts: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(facts)).digest("hex").slice(0, 16);
