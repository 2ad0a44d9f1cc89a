import { z } from "zod";
import { type Environment, SettingError } from "../../../../core/config/settings.ts";
import { createModels, hasModels } from "../../../../core/models/index.ts";
import { refuseNewLack } from "../../../../core/policy/prices.ts";
import { Refusal } from "../../../../policies/refusal.ts";
import { action, type Call, query } from "../../../../workers/feature/operation.ts";
import {
  addedBy,
  CHANNEL_FORMS,
  type Connection,
  fieldsOf,
  fixedBy,
  MODEL,
  NAMES,
  SEARCH,
  SIGN_IN,
} from "../../connections/catalogue.ts";
import { type SettingsEdit, storeSettings } from "../../connections/stored.ts";
import { tryOut } from "../../connections/trials.ts";
import { loadPlugins } from "../../plugins.ts";

const named = z.object({ name: z.enum(NAMES) });
const based = named.extend({ base: z.int().min(0) });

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
  if (name === "model") return !connections.faultOf(name) && hasModels(env);
  if (name === SEARCH.name) return fieldsOf(name).some(({ setting }) => env[setting]?.trim());
  return name === "sign-in" ? Boolean(env.GITHUB_CLIENT_ID && env.GITHUB_CLIENT_SECRET) : services.channels.has(name);
}

/** Of a secret it says only whether it is set. */
function describe(call: Call, form: Connection) {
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
    connected: mention && form.connected?.(mention),
    version,
    fields,
    isOn: isOn(call, name),
    isEnvironments: isEnvironments(call, name),
    isStored: isUnreadable || Object.keys(values).length > 0,
    mention,
    isForge: channel?.forge !== undefined,
    hasDms: channel?.direct !== undefined,
    fault: connections.faultOf(name),
  };
}

const edit = based.extend({
  /** A secret that is left blank is kept. */
  values: z.record(z.string(), z.string().trim().max(16_384)),
  /** Secrets to do without. */
  forget: z.array(z.string()).default([]),
});

async function checkPrices({ services: { live, models, log } }: Call, env: Environment): Promise<void> {
  const { providers } = await loadPlugins(env);
  await live.refresh();
  refuseNewLack({ ...live, models }, { ...live, models: createModels(env, log, providers) });
}

export const connections = {
  list: query({ needs: "admin", isVerbatim: true }, async (call) => {
    await call.connections.refresh();
    const channels = CHANNEL_FORMS.map((form) => describe(call, form));
    return { model: describe(call, MODEL), channels, search: describe(call, SEARCH), signIn: describe(call, SIGN_IN) };
  }),

  save: action({ needs: "admin", input: edit }, async (call, { name, base, values: typed, forget }) => {
    if (isEnvironments(call, name)) throw new Refusal("conflict", "The environment sets this, and it wins.");
    await call.connections.refresh();
    const { given, env } = call.connections;
    const before = call.connections.stateOf(name).values;
    const after = fieldsOf(name).flatMap(({ setting, isSecret }): [string, string][] => {
      const value = isSecret ? typed[setting] || before[setting] : (typed[setting] ?? before[setting]);
      return value && !forget.includes(setting) ? [[setting, value]] : [];
    });
    const values = addedBy(given, name, Object.fromEntries(after));
    if (values.OPENAI_API_KEY && !typed.OPENAI_API_KEY && values.OPENAI_BASE_URL !== before.OPENAI_BASE_URL)
      throw new Refusal("invalid", "A saved key is not sent to a new address. Enter the key again, or forget it.");

    call.connections.conceal(values);
    const own = Object.fromEntries(fieldsOf(name).map(({ setting }) => [setting, given[setting]]));
    const next = { ...env, ...own, ...values };
    if (name === "model") await refusing(call, checkPrices(call, next));
    const seen = await refusing(call, tryOut(name, next, call.services));
    await store(call, { name, values, base });
    return `Saved. ${seen}`;
  }),

  test: action({ needs: "admin", input: named }, (call, { name }) =>
    refusing(call, tryOut(name, call.connections.env, call.services)),
  ),

  remove: action({ needs: "admin", input: based }, async (call, { name, base }) => {
    await store(call, { name, values: {}, base });
    return "Removed.";
  }),
};
