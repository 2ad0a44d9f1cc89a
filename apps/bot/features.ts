import { accounts } from "../../features/accounts/index.ts";
import { alerts } from "../../features/alerts/index.ts";
import { calendars } from "../../features/calendars/index.ts";
import { code } from "../../features/code/index.ts";
import { coding } from "../../features/coding/index.ts";
import { erasure } from "../../features/erasure/index.ts";
import { escalation } from "../../features/escalation/index.ts";
import { following } from "../../features/following/index.ts";
import { inbox } from "../../features/inbox/index.ts";
import { issues } from "../../features/issues/index.ts";
import { mcp } from "../../features/mcp/index.ts";
import { memory } from "../../features/memory/index.ts";
import { muse } from "../../features/muse/index.ts";
import { notify } from "../../features/notify/index.ts";
import { recall } from "../../features/recall/index.ts";
import { releases } from "../../features/releases/index.ts";
import { retention } from "../../features/retention/index.ts";
import { review } from "../../features/review/index.ts";
import { runners } from "../../features/runners/index.ts";
import { schedules } from "../../features/schedules/index.ts";
import { sensors } from "../../features/sensors/index.ts";
import { tasks } from "../../features/tasks/index.ts";
import { watchdog } from "../../features/watchdog/index.ts";
import { web } from "../../features/web/index.ts";
import { workflows } from "../../features/workflows/index.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { spine } from "../../workers/index.ts";

/** All that Heddle does. A feature is its folder and its line here. */
const LIST = [
  spine,
  code,
  issues,
  releases,
  web,
  review,
  coding,
  runners,
  memory,
  recall,
  muse,
  notify,
  schedules,
  sensors,
  calendars,
  tasks,
  workflows,
  following,
  inbox,
  escalation,
  accounts,
  erasure,
  retention,
  alerts,
  watchdog,
  mcp,
] as const;

export const FEATURES: readonly Feature[] = LIST;

export const HOLDINGS = FEATURES.flatMap(({ holding }) => holding ?? []);

type OperationsOf<List> = List extends readonly [infer First, ...infer Rest]
  ? (First extends { operations: infer Own } ? Own : unknown) & OperationsOf<Rest>
  : unknown;

/** With their types, which the console keeps. */
export type FeatureOperations = OperationsOf<typeof LIST>;
