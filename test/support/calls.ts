import { delegating } from "./heddle.ts";

/** Makes these calls in turn, then reports. */
export const calling = (...calls) => delegating((call) => calls[call.called.length] ?? "Report.");

/** What the tools told the model, as of its last call. */
export const results = (model) =>
  model.calls
    .at(-1)
    .messages.filter(({ role }) => role === "tool")
    .map(({ content }) => content);
