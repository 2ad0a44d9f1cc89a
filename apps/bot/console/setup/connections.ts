import { z } from "zod";
import { SettingError } from "../../../../core/config/settings.ts";
import { hasModels } from "../../../../core/models/index.ts";
import { messageOf } from "../../../../core/plugins/calls.ts";
import { learnPrices } from "../../../../core/policy/prices.ts";
import { Refusal } from "../../../../policies/refusal.ts";
import { action, type Call, query } from "../../../../workers/feature/operation.ts";
import {
  CHANNEL_FORMS,
  type Connection,
  FALLBACK,
  fieldsOf,
  fixedBy,
  MODEL,
  NAMES,
  SEARCH,
  SIGN_IN,
  serverNamed,
} from "../../connections/catalogue.ts";
import { requireVersion, type SettingsEdit, storeSettings } from "../../connections/stored.ts";
import { tryOut } from "../../connections/trials.ts";
import { draftOf, typedFields } from "./draft.ts";
import { draftOfModel, lookUp, providers, shown } from "./model.ts";
import { checkPrices, TIERS, typedPrices } from "./model-prices.ts";
import { namedModels, type Standing, standingOf } from "./standing.ts";

const byName = z.object({ name: z.enum(NAMES) });
const based = byName.extend({ base: z.int().min(0) });

export const refusing = <Result>({ services }: Call, work: Promise<Result>): Promise<Result> =>
  work.catch((error: unknown) => {
    throw error instanceof SettingError ? new Refusal("invalid", services.redact(error.message)) : error;
  });

/** All or none, and in force in this process on return. */
export async function store(call: Call, ...edits: Omit<SettingsEdit, "author">[]): Promise<void> {
  await call.services.store.transaction(async ({ db }) => {
    for (const edit of edits) await storeSettings(db, call.secret, { ...edit, author: call.caller.actor });
  });
  await call.connections.refresh();
}

export const isEnvironments = ({ connections }: Call, name: string): boolean =>
  fixedBy(connections.given, name).length === fieldsOf(name).length;

function isOn({ connections, services }: Call, name: string): boolean {
  const { env } = connections;
  if (name === MODEL.name) return !connections.faultOf(name) && hasModels(env);
  if (name === FALLBACK.name) {
    const isNamed = fieldsOf(name).some(({ setting }) => setting.endsWith("_MODEL") && env[setting]?.trim());
    return isNamed && !connections.faultOf(name) && !connections.faultOf(MODEL.name) && hasModels(env);
  }
  if (name === SEARCH.name) return fieldsOf(name).some(({ setting }) => env[setting]?.trim());
  return name === "sign-in" ? Boolean(env.GITHUB_CLIENT_ID && env.GITHUB_CLIENT_SECRET) : services.channels.has(name);
}

async function stateOf(call: Call, name: string): Promise<Standing> {
  const fault = call.connections.faultOf(name);
  if (fault) return { state: "failed", fault };
  return isOn(call, name) ? standingOf(call, name) : { state: "off" };
}

/** Of a secret it says only whether it is set. */
async function describe(call: Call, form: Connection) {
  const { connections, services, settings, origin } = call;
  const { name, title, description, paste } = form;
  const { version, values, isUnreadable = false } = connections.stateOf(name);
  const fields = fieldsOf(name).map(({ setting, ...field }) => ({
    ...field,
    setting,
    isFixed: fixedBy(connections.given, name).includes(setting),
    isSet: Boolean(connections.env[setting]?.trim()),
    value: field.isSecret ? "" : services.redact(connections.env[setting] ?? ""),
  }));
  const channel = services.channels.get(name);
  const mention = channel?.mention();
  return {
    name,
    title,
    description,
    steps: form.steps?.(settings.publicUrl ?? origin),
    paste: paste && { called: paste.called, text: paste.read() },
    connected: mention && form.connected?.(mention, channel?.invitation?.()),
    version,
    fields,
    isOn: isOn(call, name),
    ...(await stateOf(call, name)),
    isEnvironments: isEnvironments(call, name),
    isStored: isUnreadable || Object.keys(values).length > 0,
    mention,
    isForge: channel?.forge !== undefined,
    hasDms: channel?.direct !== undefined,
  };
}

const edit = based.extend({ ...typedFields.shape, prices: typedPrices });

async function save(call: Call, { name, base, prices, ...typed }: z.infer<typeof edit>): Promise<string> {
  if (isEnvironments(call, name)) throw new Refusal("conflict", "The environment sets this, and it wins.");
  const { db } = call.services.store;
  // Before the trial, which would mix what was typed with another admin's secrets, and again before the prices.
  await requireVersion(db, name, base);
  const server = serverNamed(name);
  const { values, env } = await (server ? draftOfModel(call, server, typed) : draftOf(call, name, typed));
  const storePrices = server && (await checkPrices(call, server, env, prices));
  const seen = await tryOut(name, env, call.services);
  await requireVersion(db, name, base);
  // First, so that no call is refused for want of them.
  await storePrices?.();
  await store(call, { name, values, base });
  call.connections.noteTrial(name, { at: new Date(), named: {} });
  return `Saved. ${seen}`;
}

export const connections = {
  list: query({ needs: "admin", isVerbatim: true }, async (call) => {
    await call.connections.refresh();
    const channels = await Promise.all(CHANNEL_FORMS.map((form) => describe(call, form)));
    return {
      model: await describe(call, MODEL),
      fallback: await describe(call, FALLBACK),
      providers: providers(call),
      channels,
      search: await describe(call, SEARCH),
      signIn: await describe(call, SIGN_IN),
    };
  }),

  save: action({ needs: "admin", input: edit }, (call, input) => refusing(call, save(call, input))),

  test: action({ needs: "admin", input: byName }, async (call, { name }) => {
    const named = namedModels(call, name);
    const tried = refusing(call, tryOut(name, call.connections.env, call.services, named));
    const fault = await tried.then(() => undefined, messageOf);
    call.connections.noteTrial(name, { at: new Date(), named, fault });
    return tried;
  }),

  /** For the model's form, as it is being filled in. */
  lookUp: action(
    {
      needs: "admin",
      input: typedFields.extend({ tier: z.enum(TIERS), name: z.enum([MODEL.name, FALLBACK.name]).optional() }),
    },
    (call, { name, tier, ...typed }) =>
      refusing(call, lookUp(call, name === FALLBACK.name ? "fallback" : "first", tier, typed)),
  ),

  /** Apart from the list, which must not wait for a model's server. */
  figures: action({ needs: "admin" }, async (call) => {
    const [strong, fast] = await learnPrices(call.services.models);
    return strong && fast && { strong: shown(call, strong), fast: shown(call, fast) };
  }),

  remove: action({ needs: "admin", input: based }, async (call, { name, base }) => {
    await store(call, { name, values: {}, base });
    return "Removed.";
  }),
};
