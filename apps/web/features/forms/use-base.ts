import { useState } from "react";
import type { Outcome } from "@/server/types.ts";
import type { Sent } from "./dialog.tsx";

/** A form saves over the version that it began from or, once it has told of a conflict, over the one that it shows. */
export function useBase<Version>(shown: Version) {
  const [began, setBegan] = useState<Version | undefined>(shown);
  return async (save: (base: Version) => Promise<Outcome>): Promise<Sent> => {
    const outcome = await save(began ?? shown);
    if (outcome.ok || outcome.kind !== "conflict") return outcome;
    setBegan(undefined);
    return { ok: false, message: `${outcome.message} Look it over, and save again: only what you changed is saved.` };
  };
}
