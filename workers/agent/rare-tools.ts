import { z } from "zod";
import type { Journal } from "../../core/journals/journal.ts";
import { pin, pinned } from "../../core/journals/pins.ts";
import type { Step } from "../../core/journals/step.ts";
import { type Tool, ToolError, toolsFor } from "./tool.ts";

/** Up to this many, a model is shown every tool. */
const MANY = 20;
const LOADER = "load_tools";

const loadedIn = (steps: Step[]) => pinned<string[]>(steps, LOADER) ?? [];

/** A provider's prompt cache misses each time that the list changes, so a tool that is loaded stays loaded. */
export function load(journal: Journal, names: string[]): void {
  journal.add(pin(LOADER, [...new Set([...loadedIn(journal.steps), ...names])]));
}

/** Among many tools, the rare ones are only named, by one more that loads them. Any can be called without that. */
export function withLoader<Context extends { journal: Journal }>(tools: Tool<Context>[]): Tool<Context>[] {
  const rare = tools.filter(({ isRare }) => isRare).map(({ name }) => name);
  if (tools.length <= MANY || rare.length === 0) return tools;
  const loader = toolsFor<Context>()({
    name: LOADER,
    description: `You have these tools too: ${rare.join(", ")}. This shows you how to call them. Load all that your task needs at once, and early.`,
    args: z.object({ names: z.array(z.string()).min(1) }),
    run({ names }, { journal }) {
      const unknown = names.find((name) => !tools.some((tool) => tool.name === name));
      if (unknown) throw new ToolError(`There is no tool "${unknown}". You can load: ${rare.join(", ")}.`);
      load(journal, names);
      return "Loaded.";
    },
  });
  return [...tools, loader];
}

/** The tools that the model is shown, with those that it has loaded last. */
export function inView<Context>(tools: Tool<Context>[], steps: Step[]): Tool<Context>[] {
  if (!tools.some(({ name }) => name === LOADER)) return tools;
  const loaded = loadedIn(steps).flatMap((name) => tools.filter((tool) => tool.isRare && tool.name === name));
  return [...tools.filter(({ isRare }) => !isRare), ...loaded];
}
