import type { Log } from "../logs/log.ts";
import { createEndpoint } from "./endpoint.ts";
import { createKnowledge, refuseOverlong } from "./figures/figures.ts";
import { faultless } from "./mending/faultless.ts";
import { type Completion, type Figures, type Meter, ModelError, type ModelRequest } from "./model.ts";
import { type Providers, providerEndpoint } from "./plugin-provider.ts";
import type { TierSettings } from "./settings.ts";
import type { Slots } from "./slots.ts";
import { estimatePrompt } from "./tokens.ts";

/** No server cuts a prompt to less than this. */
const MIN_CUT_TOKENS = 1000;
/** For what a template adds, and a count that is a little off. */
const SPARE_TOKENS = 128;

const unmetered: Meter = ({ maxOutputTokens }, run) => run(maxOutputTokens);

export type Server = ReturnType<typeof createServer>;

/** One tier on one server. `chosen` gives the model that the policy names in place of the tier's own. */
export function createServer(
  settings: TierSettings,
  { slots, log, providers }: { slots: Slots; log: Log; providers: Providers },
  chosen: () => string | undefined = () => undefined,
) {
  const { isFallback, given, plugin } = settings;
  const complete = plugin ? providerEndpoint(providers, settings, slots, log) : createEndpoint(settings, slots, log);
  const knowledge = createKnowledge(settings, log);
  const current = () => chosen() ?? settings.model;

  async function ask(request: ModelRequest, meter = unmetered, firstFailure?: ModelError): Promise<Completion> {
    // The policy names a model of the first server.
    const model = (isFallback ? undefined : request.model) ?? current();
    const figures = await unlessAborted(knowledge.learn(model), request.signal);
    const within = (most: number) =>
      faultless({ ...request, model }, model, (asked) =>
        meter({ model, maxOutputTokens: most, isFallback, firstFailure }, (maxOutputTokens) =>
          complete({ ...asked, maxOutputTokens }),
        ),
      );
    const estimated = estimatePrompt(request);
    try {
      // After a failover, it was fitted to the other server.
      refuseOverlong(estimated, figures);
      let completion = await within(figures.maxOutputTokens);
      const room = given.maxOutputTokens ? 0 : roomToThink(completion, figures);
      if (room >= 1.25 * figures.maxOutputTokens) completion = await within(room);
      const cut = signOfCut(settings, figures, estimated, completion.usage.inputTokens);
      if (!cut) return completion;
      log.warn({ model }, cut);
      knowledge.doubt(model);
      return { ...completion, cut };
    } catch (error) {
      if (error instanceof ModelError && error.kind === "context_too_long") knowledge.doubt(model);
      throw error;
    }
  }

  return {
    settings,
    ask,
    figures: (model = current()) => knowledge.of(model),
    learn: () => knowledge.learn(current()),
  };
}

/** A model that thought until it was cut off may have all that the prompt leaves, where its server says what that is. */
function roomToThink({ answer, usage }: Completion, { told, contextTokens, maxOutputTokens }: Figures): number {
  if (!answer.cutOff || answer.text.trim() || answer.calls.length > 0) return 0;
  return Math.min(told.maxOutputTokens ?? 0, contextTokens - usage.inputTokens - SPARE_TOKENS, 4 * maxOutputTokens);
}

/** Heddle's estimate errs high: by half for prose, and hardly ever by three times. */
function signOfCut({ names }: TierSettings, { model, told }: Figures, estimated: number, counted: number) {
  const window = told.contextTokens ?? Infinity;
  const isOver = counted <= window && estimated * 0.6 > window;
  if (!isOver && (counted < MIN_CUT_TOKENS || counted * 3 >= estimated)) return;
  const fix = isOver ? `Its window is ${window}: raise that, or unset` : "Give its real window in";
  return `Of about ${estimated} tokens that were sent to ${model}, its server read ${counted}. ${fix} ${names.contextTokens}.`;
}

/** Others may be waiting for the same work, so it goes on. */
async function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  signal.throwIfAborted();
  // The caller's may be shared by many requests, and Node warns past ten listeners.
  const own = AbortSignal.any([signal]);
  const aborted = new Promise<never>((_, reject) => (own.onabort = () => reject(own.reason)));
  return Promise.race([work, aborted]).finally(() => (own.onabort = null));
}
