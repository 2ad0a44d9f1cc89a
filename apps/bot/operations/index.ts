import type { Operations } from "../../../workers/feature/operation.ts";
import { connections } from "../console/setup/connections.ts";
import { setup } from "../console/setup/index.ts";
import { FEATURES, type FeatureOperations } from "../features.ts";
import { activity } from "./activity.ts";
import { addresses } from "./addresses.ts";
import { approvals } from "./approvals.ts";
import { artifacts } from "./artifacts.ts";
import { audit } from "./audit.ts";
import { budgets } from "./budgets.ts";
import { overview } from "./overview/overview.ts";
import { pause } from "./pause.ts";
import { policyEditor } from "./policy/editor.ts";
import { policyVersions } from "./policy/versions.ts";
import { queues } from "./queues.ts";
import { roles } from "./roles.ts";
import { sessionControls } from "./sessions/controls.ts";
import { sessionRecords } from "./sessions/records.ts";
import { sessions } from "./sessions/sessions.ts";
import { spaces } from "./spaces.ts";
import { threadRecords } from "./threads/records.ts";
import { sayInThread } from "./threads/say.ts";
import { threads } from "./threads/threads.ts";
import { tokens } from "./tokens.ts";

/** Those of the spine's own things. */
const OWN = {
  overview,
  activity,
  threads: { ...threads, ...threadRecords, say: sayInThread },
  sessions: { ...sessions, ...sessionRecords, ...sessionControls },
  approvals,
  artifacts,
  addresses,
  policy: { ...policyEditor, ...policyVersions },
  roles,
  spaces,
  budgets,
  tokens,
  queues,
  pause,
  audit,
  setup,
  connections,
} satisfies Operations;

export type Table = typeof OWN & FeatureOperations;

/** All that the console, the API and the commands can read or do. */
export const TABLE = Object.assign({}, OWN, ...FEATURES.map(({ operations }) => operations)) as Table;

export const OPERATIONS = new Map(
  Object.entries<Operations[string]>(TABLE).flatMap(([group, verbs]) =>
    Object.entries(verbs).map(([verb, operation]) => [`${group}.${verb}`, operation]),
  ),
);
