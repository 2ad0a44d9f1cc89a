import { useState } from "react";
import type { Outcome } from "@/server/types.ts";

const MERGES = "Look it over, and save again: only what you changed is saved.";

/** A form saves over the version that it began from or, once it has told of a conflict, over the one that it shows. */
export function useBase<Version>(shown: Version, advice = MERGES) {
  const [began, setBegan] = useState<Version | undefined>(shown);
  return async (save: (base: Version) => Promise<Outcome>): Promise<Outcome> => {
    const outcome = await save(began ?? shown);
    if (outcome.ok || outcome.kind !== "conflict" || shown === undefined) return outcome;
    setBegan(undefined);
    return { ...outcome, message: `${outcome.message} ${advice}` };
  };
}
