import { audienceOf } from "../../core/audience/audience.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { hasMemories, memoryCards } from "./cards.ts";
import { memoryOperations } from "./operations.ts";
import { showMemory } from "./show.ts";
import { sourcesHolding } from "./sources.ts";
import { memoryTools, routerMemoryTools } from "./tools.ts";

export { memoryCard, taskCard } from "./cards.ts";
export { dropMemory, expireNotes } from "./forget.ts";
export { eachOnce, listMemories, MAX_MEMORY_LENGTH, type Memory, searchMemories } from "./memory.ts";
export { barToReplacing, type Draft, ensureMemory, indexMemory, lockMemories } from "./save.ts";
export { trustedSources } from "./sources.ts";

/** Remembers and forgets what people ask it to, and puts that before later work. */
export const memory = {
  tools: memoryTools,
  routerTools: routerMemoryTools,
  openers: { mem: ({ services, session, journal }, id) => showMemory(services, id, session, journal) },
  async tellRouter(context, events) {
    const { thread, authority } = context;
    if (await hasMemories(context))
      return memoryCards(context, audienceOf(thread.place, authority.trust), { thread, events }, "router");
  },
  tellSession(context, events) {
    const { session, thread } = context;
    return memoryCards(context, session, { thread, events, brief: session.brief }, "session");
  },
  keptFrom: sourcesHolding,
  operations: { memory: memoryOperations },
} satisfies Feature;
