import { z } from "zod";
import type { Journal } from "../../core/journals/journal.ts";
import { pin, pinned } from "../../core/journals/pins.ts";
import type { Step } from "../../core/journals/step.ts";
import { promptTokens } from "../../core/models/tokens.ts";
import { type Tool, ToolError, toolSpec, toolsFor } from "./tool.ts";

/** Up to this many, a model is shown every tool. */
const MANY = 20;
const LOADER = "load_tools";
/** The share of a prompt's room that tools may take: from the start, and with those that were loaded. */
const SHARE = { first: 0.2, most: 0.4 };

const loadedIn = (steps: Step[]) => pinned<string[]>(steps, LOADER) ?? [];
const sizeOf = <Context>(tools: Tool<Context>[]) => promptTokens([], tools.map(toolSpec));

/** A provider's prompt cache misses each time that the list changes, so a tool stays loaded while there is room. */
export function load(journal: Journal, names: string[]): void {
  journal.add(pin(LOADER, [...loadedIn(journal.steps), ...names]));
}

/** In a small window every tool is rare but those that fit: those that `instructions` name, in their order, then the smallest. */
function fitted<Context>(tools: Tool<Context>[], roomTokens: number, instructions: string) {
  const usual = tools.filter(({ isRare }) => !isRare || tools.length <= MANY);
  if (sizeOf(usual) <= roomTokens * SHARE.most)
    return tools.map((tool) => ({ ...tool, isRare: !usual.includes(tool) }));
  const rank = (tool: Tool<Context>) => {
    const namedAt = instructions.indexOf(tool.name.includes("_") ? tool.name : `\`${tool.name}\``);
    return namedAt < 0 ? instructions.length + sizeOf([tool]) : namedAt;
  };
  let left = roomTokens * SHARE.first;
  const shown = usual.sort((one, other) => rank(one) - rank(other)).filter((tool) => (left -= sizeOf([tool])) >= 0);
  return tools.map((tool) => ({ ...tool, isRare: !shown.includes(tool) }));
}

/**
 * Among many tools, the rare ones are only named, by one more that loads them. Any can be called without that.
 * The `needed` are always shown.
 */
export function withLoader<Context extends { journal: Journal }>(
  offered: Tool<Context>[],
  { needed, roomTokens, instructions }: { needed: Tool<Context>[]; roomTokens: number; instructions: string },
): Tool<Context>[] {
  const tools = [...fitted(offered, roomTokens, instructions), ...needed];
  const rare = tools.filter(({ isRare }) => isRare).map(({ name }) => name);
  if (rare.length === 0) return tools;
  const loader = toolsFor<Context>()({
    name: LOADER,
    description: `You have these tools too: ${rare.join(", ")}. This shows you how to call them. Load all that your task needs at once, and early.`,
    args: z.object({ names: z.array(z.string()).min(1) }),
    run({ names }, { journal }): string {
      const unknown = names.find((name) => !tools.some((tool) => tool.name === name));
      if (unknown) throw new ToolError(`There is no tool "${unknown}". You can load: ${rare.join(", ")}.`);
      const shown = inView([...tools, loader], [...loadedIn(journal.steps), ...names], roomTokens);
      load(journal, names);
      const left = names.filter((name) => !shown.some((tool) => tool.name === name));
      return left.length > 0
        ? `Loaded, but there is no room for ${left.join(", ")}. Load each when you need it.`
        : "Loaded.";
    },
  });
  return [...tools, loader];
}

/** The tools that the model is shown, with those that it has loaded last. The earliest of those give way. */
function inView<Context>(tools: Tool<Context>[], asked: string[], roomTokens: number): Tool<Context>[] {
  if (!tools.some(({ name }) => name === LOADER)) return tools;
  const always = tools.filter(({ isRare }) => !isRare);
  const rareIn = (names: string[]) =>
    [...new Set(names)].flatMap((name) => tools.filter((tool) => tool.isRare && tool.name === name));
  let left = roomTokens * SHARE.most - sizeOf(always);
  const kept = rareIn(asked.toReversed()).filter((tool, index) => (left -= sizeOf([tool])) >= 0 || index === 0);
  return [...always, ...rareIn(asked).filter((tool) => kept.includes(tool))];
}

export const shownTools = <Context>(tools: Tool<Context>[], steps: Step[], roomTokens: number) =>
  inView(tools, loadedIn(steps), roomTokens).map(toolSpec);
