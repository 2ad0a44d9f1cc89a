import type { Journal } from "../../core/journals/journal.ts";
import { pin, pinned } from "../../core/journals/pins.ts";
import type { Step } from "../../core/journals/step.ts";

/** The commit that a Session reads. It is fixed at the start, so that a later push moves no line. */
export type Scope = { sha: string };

export const pinScope = ({ sha }: Scope): Step => pin("review", { sha });

export const scopeOf = ({ steps }: Pick<Journal, "steps">) => pinned<Scope>(steps, "review");
