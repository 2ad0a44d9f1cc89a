import type { Admitted } from "../admission/dispatch.ts";

/** Sees every admitted Event but commands, in the transaction of its receipt. */
export async function noteForReview(_admitted: Admitted): Promise<void> {}
