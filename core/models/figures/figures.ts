import type { Log } from "../../logs/log.ts";
import { HOUR_MS, MINUTE_MS } from "../../time.ts";
import { MESSAGES } from "../failure.ts";
import { type Figures, ModelError, type Source, type Told } from "../model.ts";
import type { TierSettings } from "../settings.ts";
import { inCatalogue } from "./catalogue.ts";
import { askServer, StatusError } from "./listing.ts";

/** Past this, providers charge more for each token, and every Step pays for a longer history. */
const MAX_CONTEXT_TOKENS = 200_000;
/** OpenAI advises 25,000 for a model that reasons. */
const ROOM_TO_THINK = 32_768;
/** A local server may be started again with another window at any time. */
const FRESH_MS = { hosted: 6 * HOUR_MS, other: 5 * MINUTE_MS };

/** Each figure is the admin's, or else the server's, or else the catalogue's, or else a default. */
export function figuresOf(settings: TierSettings, model: string, server: Told): Figures {
  const { given, preset } = settings;
  const catalogue = inCatalogue(settings, model);
  const sourceOf = (key: keyof Told): Source => (server[key] ? "server" : catalogue[key] ? "catalogue" : "default");
  const window = server.contextTokens ?? catalogue.contextTokens;
  const contextTokens = given.contextTokens ?? Math.min(window ?? settings.contextTokens, MAX_CONTEXT_TOKENS);
  // The catalogue has no output limits. OpenAI's models with so large a window all take this one.
  const isRoomy = preset.tellsNothing && (window ?? 0) >= MAX_CONTEXT_TOKENS;
  const most = server.maxOutputTokens ?? (isRoomy ? ROOM_TO_THINK : settings.maxOutputTokens);
  const usual = Math.min(most, ROOM_TO_THINK, Math.floor(contextTokens / 4));
  const own = given.maxOutputTokens;
  return {
    model,
    contextTokens,
    maxOutputTokens: own ? (own < contextTokens ? own : Math.floor(contextTokens / 2)) : usual,
    price: server.price ?? catalogue.price,
    told: server,
    sources: {
      contextTokens: given.contextTokens ? "setting" : sourceOf("contextTokens"),
      maxOutputTokens: own ? "setting" : sourceOf("maxOutputTokens"),
      price: sourceOf("price"),
    },
  };
}

/** What cannot be made to fit is not sent, as the server might cut it in silence. */
export function refuseOverlong(tokens: number, figures?: Figures): void {
  if (figures?.sources.contextTokens !== "server" || tokens <= figures.contextTokens) return;
  const detail = `This work needs about ${tokens} tokens, and the server gives ${figures.model} ${figures.contextTokens}. Give it a larger window (docs/models.md).`;
  throw new ModelError("context_too_long", MESSAGES.context_too_long, detail);
}

/** What is known of one server's models. */
export type Knowledge = {
  /** Asks the server, unless its last answer is fresh. It never fails. */
  learn(model: string): Promise<Figures>;
  of(model: string): Figures;
  /** Has the server asked again next time. */
  doubt(model: string): void;
};

export function createKnowledge(settings: TierSettings, log: Log): Knowledge {
  const { plugin, preset, apiKey } = settings;
  const tells = !plugin && !preset.tellsNothing && (apiKey || !preset.needsKey);
  const told = new Map<string, Told>();
  const asked = new Map<string, { done: Promise<void>; until: number }>();
  const of = (model: string) => figuresOf(settings, model, told.get(model) ?? {});

  async function ask(model: string): Promise<void> {
    let freshMs = FRESH_MS[preset.needsKey ? "hosted" : "other"];
    try {
      told.set(model, await askServer(settings, model));
    } catch (err) {
      log.debug({ err, model }, "The model server did not tell its model's window");
      // One that is down or still loading says so at once, and must be asked before it is sent a prompt.
      const isStarting = err instanceof TypeError || (err instanceof StatusError && err.status === 503);
      freshMs = isStarting && !preset.needsKey ? 0 : FRESH_MS.other;
    }
    asked.set(model, { done: Promise.resolve(), until: Date.now() + freshMs });
  }

  return {
    of,
    doubt: (model) => void asked.delete(model),
    async learn(model) {
      if (tells && Date.now() >= (asked.get(model)?.until ?? 0))
        asked.set(model, { done: ask(model), until: Infinity });
      await asked.get(model)?.done;
      return of(model);
    },
  };
}
