import { template } from "../../templates.ts";
import { MESSAGES } from "../failure.ts";
import { type Completion, ModelError, type ModelRequest } from "../model.ts";

const MAX_BOTCHES = 3;
const note = template("core/models/mending/botched-call.md")({});

/** No caller is given an answer with a fault. A botched call is asked for again, with word of what was wrong. */
export async function faultless(
  request: ModelRequest,
  model: string,
  ask: (request: ModelRequest) => Promise<Completion>,
): Promise<Completion> {
  for (let botches = 0; botches < MAX_BOTCHES; botches++) {
    const told = botches > 0 ? [{ role: "user" as const, text: note }] : [];
    const completion = await ask({ ...request, messages: [...request.messages, ...told] });
    if (!completion.fault) return completion;
    if (completion.fault === "filtered")
      throw new ModelError("filtered", MESSAGES.filtered, `The provider stopped the answer of ${model} as unsafe.`);
  }
  const advice = "Check that its server parses this model's tool calls, or choose a stronger model.";
  const detail = `${model} wrote a tool call that could not be read, ${MAX_BOTCHES} times in a row. ${advice}`;
  throw new ModelError("invalid", "the model kept writing tool calls that I could not read", detail);
}
