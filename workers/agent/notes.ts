import { template } from "../../core/templates.ts";

const note = (name: string) => template(`workers/agent/notes/${name}.md`)({});

/** What the loop itself says to the model. */
export const notes = {
  empty: note("empty"),
  cut_off: note("cut-off"),
  overtaken: note("overtaken"),
  corrected: note("corrected"),
  waited: note("waited"),
  child: note("child"),
  shadow: note("shadow"),
  dropped: note("dropped"),
  picture: note("picture"),
};
