// Patterns come by the thousand from a repository's file, and what they are tried on from anyone. So here they are
// matched without holding the event loop.

import PQueue from "p-queue";
import { expressionIn, matchesName, matchesPath, matchesText } from "../../policies/patterns.ts";
import { type Condition, matches, type Subject } from "../../policies/rules.ts";
import { type Pausable, withPauses } from "../pausable.ts";
import { isBehind } from "../queues/behind.ts";
import { runInWorkerThread } from "../worker-thread.ts";

/** The size of the expressions times the length of the text, which their time grows with. */
const MAX_STEPS_HERE = 2_000_000;

const TEST_EACH = `({ RE2JS }, { expressions, text }) =>
  expressions.map(([source, flags]) => RE2JS.compile(source, flags).test(text))`;

const threads = { ahead: new PQueue({ concurrency: 2 }), behind: new PQueue({ concurrency: 1 }) };

/** A regular expression cannot be paused, so those that may take long are tried in another thread. */
async function trySlowExpressions(patterns: string[], text: string): Promise<Map<string, boolean | undefined>> {
  const all = patterns.flatMap((pattern) => {
    const expression = expressionIn(pattern);
    return expression ? { pattern, expression } : [];
  });
  const size = all.reduce((sum, { expression }) => sum + expression.programSize(), 0);
  if (size * text.length <= MAX_STEPS_HERE) return new Map();
  const expressions = all.map(({ expression }) => [expression.pattern(), expression.flags()]);
  const lane = threads[isBehind() ? "behind" : "ahead"];
  const found = await lane.add(() => runInWorkerThread<boolean[]>("re2js", TEST_EACH, { expressions, text }));
  return new Map(all.map(({ pattern }, index) => [pattern, found[index]]));
}

function* allows(patterns: string[] | undefined, values: string[], test: typeof matchesName): Pausable<boolean> {
  for (const pattern of patterns ?? []) {
    for (const value of values) {
      if (test([pattern], [value])) return true;
      yield;
    }
  }
  return !patterns;
}

/** The first of these whose condition the subject meets, as `matches` would say. */
export async function firstMet<Item extends { when: Condition }>(items: Item[], subject: Subject) {
  const slowFields = { label: undefined, path: undefined, text: undefined };
  const near = items.filter(({ when }) => matches({ ...when, ...slowFields }, subject));
  const texts = near.flatMap(({ when }) => when.text ?? []);
  const tried = await trySlowExpressions(texts, subject.text);
  const hasText: typeof matchesText = ([pattern = ""], text) => tried.get(pattern) ?? matchesText([pattern], text);
  function* search(): Pausable<Item | undefined> {
    for (const item of near) {
      const { label, path, text } = item.when;
      if (
        (yield* allows(label, subject.labels ?? [], matchesName)) &&
        (yield* allows(path, subject.paths ?? [], matchesPath)) &&
        (yield* allows(text, [subject.text], hasText))
      )
        return item;
    }
  }
  return withPauses(search());
}

export const meetsAny = async (conditions: Condition[] | undefined, subject: Subject): Promise<boolean> =>
  (await firstMet(conditions?.map((when) => ({ when })) ?? [], subject)) !== undefined;

/** Each of the paths that any rule is about, with the first such rule. */
export function firstRules<Rule extends { path: string[] }>(
  rules: Rule[],
  paths: string[],
): Promise<Map<string, Rule>> {
  function* search(): Pausable<Map<string, Rule>> {
    const found = new Map<string, Rule>();
    for (const rule of rules) {
      for (const path of paths)
        if (!found.has(path) && (yield* allows(rule.path, [path], matchesPath))) found.set(path, rule);
    }
    return found;
  }
  return withPauses(search());
}

export const pathsAmong = async (patterns: string[] | undefined, paths: string[]): Promise<Set<string>> =>
  new Set((await firstRules([{ path: patterns ?? [] }], paths)).keys());

/** The rules that are about any of the paths. */
export function rulesAbout<Rule extends { path: string[] }>(rules: Rule[], paths: string[]): Promise<Rule[]> {
  function* search(): Pausable<Rule[]> {
    const found: Rule[] = [];
    for (const rule of rules) if (yield* allows(rule.path, paths, matchesPath)) found.push(rule);
    return found;
  }
  return withPauses(search());
}
