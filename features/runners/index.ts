export { endJob, type Job, OPEN, type Workspace } from "./jobs.ts";
export { type Action } from "./protocol.ts";
export { isOnline, LOCAL, listRunners, serves } from "./runners.ts";
