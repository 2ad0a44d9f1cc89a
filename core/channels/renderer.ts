import { LRUCache } from "lru-cache";
import { atOnce, type Pausable, withPauses } from "../pausable.ts";

/** An Effect is planned afresh for each of its parts, and rendering is the costly step, so the latest are kept. */
export function createRenderer<Part>(render: (markdown: string) => Pausable<Part[]>) {
  const latest = new LRUCache<string, Part[]>({ max: 32, memoMethod: (markdown) => atOnce(render(markdown)) });
  return {
    partsOf: (markdown: string): Part[] => latest.memo(markdown),
    /** `partsOf` then has nothing left to do. */
    prepare: async (markdown: string): Promise<void> =>
      void latest.set(markdown, latest.get(markdown) ?? (await withPauses(render(markdown)))),
  };
}
