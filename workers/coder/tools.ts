import { commandTools, jobOutcome } from "./commands.ts";
import { fileTools } from "./files.ts";
import { codingOutcome, startCoding } from "./from-chat.ts";
import { pullOutcome, pullTools } from "./pulls.ts";

export const coderTools = [...fileTools, ...commandTools, ...pullTools, startCoding];

/** By the prefix of what is awaited. */
export const coderOutcomes = { job: jobOutcome, pul: pullOutcome, cod: codingOutcome };
