import { randomInt } from "node:crypto";
import { z } from "zod";
import { type Check, fail, ok } from "../../../core/health/check.ts";
import { tryJson } from "../../../core/json.ts";
import { type Log } from "../../../core/logs/log.ts";
import type { Completion, Figures, Message, ModelRequest, Source, ToolSpec } from "../../../core/models/model.ts";
import { type Providers } from "../../../core/models/plugin-provider.ts";
import { waysToStart } from "../../../core/models/presets.ts";
import { createServer } from "../../../core/models/server.ts";
import type { TierSettings } from "../../../core/models/settings.ts";
import { createSlots } from "../../../core/models/slots.ts";

/** Below this, the instructions and the tools leave no room for work. */
const MIN_CONTEXT_TOKENS = 8000;

const LOOK_UP: ToolSpec = {
  name: "look_up_ticket",
  description: "Gives the code of a ticket.",
  parameters: { type: "object", properties: { ticket: { type: "integer" } }, required: ["ticket"] },
};

export function widen({ preset }: TierSettings): string {
  const ways = waysToStart(preset, "wider");
  return ways ? `Start the server with more: ${ways}.` : "Choose a model with a larger window.";
}

export type Ask = (request: Pick<ModelRequest, "messages" | "tools" | "onText">) => Promise<Completion>;

/** As with a stand-in, only a hiccup is waited out. */
export const serverOnTrial = (settings: TierSettings, log: Log, providers: Providers = new Map()) =>
  createServer({ ...settings, hasStandIn: true }, { slots: createSlots(1), log, providers });

const SOURCES: Record<Source, string> = {
  setting: "as it is set",
  server: "going by its server",
  catalogue: "going by the catalogue",
  default: "which is a guess",
};

export const describeWindow = ({ model, contextTokens, sources }: Figures): string =>
  `${model} is given a window of ${contextTokens.toLocaleString("en")} tokens, ${SOURCES[sources.contextTokens]}.`;

/** Tiers that are alike in this need one trial. */
export const identityOf = ({ plugin, baseUrl, apiKey, api, model, given }: TierSettings): string =>
  JSON.stringify([plugin, baseUrl, apiKey, api, model, given.contextTokens]);

export const trialCode = () => String(randomInt(100_000, 1_000_000));

const ticketIn = (args: string) => z.object({ ticket: z.coerce.string() }).safeParse(tryJson(args)).data?.ticket;

/** Both ways: some servers make a call, and then refuse or drop its result. */
export async function tryTools(name: string, { model, names, preset, plugin }: TierSettings, ask: Ask): Promise<Check> {
  const ways = waysToStart(preset, "withTools");
  const toolsFix = `Choose a model that can call tools.${ways && ` Start the server with ${ways}.`}`;
  const [ticket, secret] = [trialCode(), trialCode()];
  const question: Message = { role: "user", text: `Look up ticket ${ticket} with the tool, then tell me its code.` };
  const { answer } = await ask({ messages: [question], tools: [LOOK_UP] });
  const call = answer.calls.find((each) => each.name === LOOK_UP.name);
  const outOfTokens = fail(name, `${model} ran out of tokens first.`, `Raise ${names.maxOutputTokens}.`);
  if (!call && answer.cutOff) return outOfTokens;
  if (!call) return fail(name, `${model} answers, but did not call the tool that it was asked to.`, toolsFix);
  if (ticketIn(call.args) !== ticket) return fail(name, `${model} called a tool with the wrong arguments.`, toolsFix);

  const results = answer.calls.map(({ id }): Message => ({ role: "tool", callId: id, text: `Its code is ${secret}.` }));
  let streams = false;
  const { answer: last } = await ask({
    messages: [question, { role: "assistant", ...answer }, ...results],
    tools: [LOOK_UP],
    onText: (soFar) => (streams ||= soFar !== ""),
  });
  if (!last.text.replace(/\W/g, "").includes(secret))
    return last.cutOff ? outOfTokens : fail(name, `${model} called a tool, but did not use the result.`, toolsFix);
  if (streams) return ok(name, `${model} called a tool, used its result, and streamed its answer.`);
  // A plugin's provider has no way to.
  if (plugin) return ok(name, `${model} called a tool and used its result. A plugin gives each answer whole.`);
  const fix = "Turn streaming on in its server, and in any gateway before that, or choose another model.";
  return fail(name, `${model} called a tool and used its result, but does not stream.`, fix);
}

/** Whether the window in force is one that Heddle can work in, and that the server has. */
export function judgeWindow(name: string, settings: TierSettings, figures: Figures): Check | undefined {
  const { names } = settings;
  const { model, contextTokens, told, sources } = figures;
  const has = told.contextTokens ?? Infinity;
  const hasOnly = (tokens: number) => `${model} has a window of ${tokens.toLocaleString("en")} tokens`;
  if (contextTokens > has)
    return fail(
      name,
      `${hasOnly(has)}, but ${names.contextTokens} is ${contextTokens.toLocaleString("en")}.`,
      `Lower that, or leave it unset. ${widen(settings)}`,
    );
  if (contextTokens < MIN_CONTEXT_TOKENS)
    return fail(
      name,
      `${hasOnly(contextTokens)}, and Heddle needs ${MIN_CONTEXT_TOKENS.toLocaleString("en")}.`,
      sources.contextTokens === "setting" ? `Raise ${names.contextTokens}.` : widen(settings),
    );
}
