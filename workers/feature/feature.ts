import type { Write } from "../../core/channels/channel.ts";
import type { Secret } from "../../core/config/secret.ts";
import type { Environment } from "../../core/config/settings.ts";
import type { Db } from "../../core/database/client.ts";
import type { Artifact } from "../../core/database/generated/client.ts";
import type { Store, Tx } from "../../core/database/store.ts";
import type { Effect } from "../../core/effects/effect.ts";
import type { Origin } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import type { OnStored } from "../../core/events/intake.ts";
import type { Check } from "../../core/health/check.ts";
import type { Health } from "../../core/health/health.ts";
import type { Holding } from "../../core/people/holdings.ts";
import { PLUGIN_PREFIX } from "../../core/plugins/tools.ts";
import { readRoles } from "../../core/policy/roles.ts";
import type { Worker } from "../../core/queues/worker.ts";
import type { KeptFrom, Services } from "../../core/services.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/threads.ts";
import type { Decision, Facts } from "../../policies/admission.ts";
import type { Role } from "../../policies/role.ts";
import type { Policy } from "../../policies/schema.ts";
import type { Trust } from "../../policies/trust.ts";
import type { Failure, Move } from "../agent/moves.ts";
import type { ToolResult } from "../agent/tool.ts";
import type { Admitted, Situation } from "./admitted.ts";
import type { Command } from "./command.ts";
import type { Kind } from "./kind.ts";
import type { Operations } from "./operation.ts";
import type { RouterContext, RouterTool } from "./router-tool.ts";
import type { Served, Server } from "./server.ts";
import type { SessionContext, SessionTool } from "./session-tool.ts";
import type { Cli } from "./terminal.ts";

declare module "../../core/services.ts" {
  interface Services {
    /** The app's list. Wherever several take part, they do so in its order. */
    features: readonly Feature[];
  }
}

export type NewArtifact = Pick<Artifact, "id" | "text" | "placeId" | "visibility" | "createdAt">;

/** The words, the ids that stood for them, the Events that they came from, and the Events and the work that asked. */
export type Forgotten = {
  texts: string[];
  markers: string[];
  eventIds: string[];
  since: Date;
  askedIn?: string[];
  turnId?: string | null;
};

type Maybe<Value> = Promise<Value | undefined> | Value | undefined;

/** All that a feature hands to the spine, which knows it by nothing else. */
export type Feature = {
  /** The folder of its built-in Roles. */
  roles?: string;
  tools?: SessionTool[];
  routerTools?: RouterTool[];
  /** What people can say to Heddle with no model, by name. */
  commands?: Record<string, Command>;
  /** By the value of `Session.kind`. */
  kinds?: Record<string, Kind>;
  workers?: ((services: Services, env: Environment) => Worker)[];
  /** What the console, the API and the commands of `heddle` can read or do. */
  operations?: Operations;
  /** Its commands of `heddle`. Each is loaded only when it is wanted. */
  cli?: Cli;
  /** For `heddle doctor`: the names of its settings, and what it adds to two of the sections. */
  doctor?: {
    names?: string[];
    settings?: (env: Environment) => Promise<Check[]>;
    sandbox?: (db: Db) => Promise<Check[]>;
    /** For settings that it keeps in the database. It reads them at once, and gives what then checks them. */
    stored?: (db: Db, policy: Policy, secret: Secret) => Promise<() => Promise<Check[]>>;
  };
  /** How its parts are at this moment, for the console's overview. */
  health?: (db: Db) => Promise<Pick<Health, "kind" | "name" | "ok" | "detail">[]>;
  holding?: Holding;
  keptFrom?: KeptFrom;
  /** Makes its part of every server process, before that listens. It may refuse a setting. */
  serve?: (server: Server) => Served;
  /** Skips what fell due before a backup was restored, and counts it under a name of its own. */
  afterRestore?: (store: Store, now: Date) => Promise<Record<string, number>>;
  /** Starts what runs beside the workers, and returns what stops it. */
  start?: (services: Services) => () => Promise<unknown>;

  onStored?: OnStored;
  /** Runs before an Event's receipt, and so may ask a Channel. What it returns commits with that receipt. */
  beforeReceipt?: (situation: Situation, decision: Decision, facts: Facts) => Maybe<(tx: Tx) => Promise<unknown>>;
  /** Hears of every Event but a command, whatever became of it, in the transaction of its receipt. */
  onEvent?: (admitted: Admitted, decision: Decision) => Promise<unknown>;

  /** Why the Router may not start this Role there, if it may not. */
  refuseRole?: (role: Role, thread: Thread, trust?: Trust) => string | undefined;
  /** A section of the Router's prompt. */
  tellRouter?: (context: RouterContext, events: Event[]) => Maybe<string>;
  /** A section of a Session's first prompt. `events` are those that it is to handle. */
  tellSession?: (context: SessionContext, events: Event[]) => Maybe<string>;
  /** Changes the terms that a Session runs under, each time that it wakes. */
  adjust?: (context: SessionContext) => Promise<SessionContext>;
  /** Journals what a Session should see before its next move, and says whether there was anything. */
  catchUp?: (context: SessionContext, move: Move) => Promise<boolean>;
  /** The real result of an awaited call, by the prefix of the id that it awaits. Nothing while that is still open. */
  outcomes?: Record<string, (context: SessionContext, id: string) => Promise<ToolResult | undefined>>;
  /** A sentence for the asker, where one of these Sessions is held up by something of the feature's. */
  describeWait?: (db: Db, sessionIds: string[]) => Maybe<string>;
  /** Makes an Effect's write in its Channel's place, by the Effect's kind. */
  writes?: Record<string, (services: Services, effect: Effect, thread: Thread) => Write>;
  /** Why an Effect that failed may no longer be sent, if it may not. */
  refuseRetry?: (db: Db, effect: Effect) => Maybe<string>;
  /** Whether a model's code is in this pull request. */
  hasPushedTo?: (db: Db, threadId: string) => Promise<boolean>;
  /** What the tool `open` shows, by the prefix of an id. Nothing where there is none, or the Audience may not read it. */
  openers?: Record<string, (context: SessionContext, id: string) => Promise<string | undefined>>;

  /** Puts work by that the model's server has failed. Says whether it did, and for a Session until when. */
  holdTurn?: (tx: Tx, origin: Origin, failure: Failure) => Promise<boolean>;
  isTurnHeld?: (db: Db, turnId: string) => Promise<boolean>;
  holdSession?: (context: SessionContext, failure: Failure) => Promise<Date | undefined>;
  /** A request is refused for want of rights on a forge. Says what its asker has been offered, if anything. Safe to repeat. */
  offerRights?: (services: Services, origin: Origin) => Promise<string | undefined>;
  /** Hears of a new Artifact, in the transaction that stores it. */
  onArtifact?: (db: Db, artifact: NewArtifact, threadId: string) => Promise<unknown>;
  /** Someone has asked for words to be forgotten. */
  onForget?: (tx: Tx, forgotten: Forgotten) => Promise<unknown>;
  /** Everything in a Thread is being stopped. Says whether it had any of the Thread's requests put by. */
  onStop?: (tx: Tx, threadId: string) => Promise<boolean>;
  /** One Session has left its work to another. */
  onHandOver?: (tx: Tx, fromId: string, toId: string) => Promise<unknown>;
  /** A Session has ended, in whatever way. It may be told more than once. */
  onSessionEnd?: (tx: Tx, session: Session, services: Services) => Promise<unknown>;
};

type Features = Pick<Services, "features">;

type Keyed = "commands" | "kinds" | "outcomes" | "writes" | "openers";

/** The one entry that any feature has under this key. */
export const lookUp = <Part extends Keyed>({ features }: Features, part: Part, key: string) =>
  features.map((feature) => feature[part]?.[key]).find(Boolean) as NonNullable<Feature[Part]>[string] | undefined;

/** Asks each feature in turn, until one has an answer. */
export async function firstAnswer<Answer>({ features }: Features, ask: (feature: Feature) => Maybe<Answer>) {
  for (const feature of features) {
    const answer = await ask(feature);
    if (answer) return answer;
  }
}

/** What a model is to be told in place of how to get the rights, where a feature has offered its asker a way. */
export async function offeredRights(services: Services, origin: Origin): Promise<string | undefined> {
  const offer = await firstAnswer(services, ({ offerRights }) => offerRights?.(services, origin));
  return offer && `Try no other way. Tell the asker this: ${offer}`;
}

/** What a policy or a Role may name. The pattern may be named where no plugin is installed. */
export const toolNamesOf = (features: readonly Feature[]): string[] => [
  ...features.flatMap(({ routerTools = [], tools = [] }) => [...routerTools, ...tools].map(({ name }) => name)),
  `${PLUGIN_PREFIX}*`,
];

export const rolesOf = (features: readonly Feature[]) => readRoles(features.flatMap(({ roles }) => roles ?? []));

export const workersOf = (services: Services, env: Environment): Worker[] =>
  services.features.flatMap(({ workers = [] }) => workers.map((create) => create(services, env)));

export const onStoredOf =
  ({ features }: Features): OnStored =>
  async (tx, events) => {
    for (const { onStored } of features) await onStored?.(tx, events);
  };

export async function handOver(tx: Tx, { features }: Features, fromId: string, toId: string): Promise<void> {
  for (const { onHandOver } of features) await onHandOver?.(tx, fromId, toId);
}
