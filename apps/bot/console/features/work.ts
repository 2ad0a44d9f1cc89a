import { activity } from "./work/activity.ts";
import { addresses } from "./work/addresses.ts";
import { artifacts } from "./work/artifacts.ts";
import { sessionControls } from "./work/controls.ts";
import { findings } from "./work/findings.ts";
import { memory } from "./work/memory.ts";
import { overview } from "./work/overview.ts";
import { search } from "./work/search.ts";
import { sessions } from "./work/sessions.ts";
import { threads } from "./work/threads.ts";

export const work = {
  overview,
  activity,
  threads,
  sessions: { ...sessions, ...sessionControls },
  memory,
  artifacts,
  addresses,
  findings,
  search,
};
