import type { Step } from "../../core/journals/step.ts";
import { tryJson } from "../../core/json.ts";
import { eraseAll } from "./columns.ts";
import { keysOf } from "./tokens.ts";
import { type Erase, Words } from "./words.ts";

/** How each part of a journal is erased. */
export type Erasers = {
  /** The ids and links of what has been erased. Whatever is shown under one is a copy of it. */
  markers: ReadonlySet<string>;
  ofCopy: Erase;
  ofMessage: Erase;
  ofRest: Erase;
};

const FRAMED = /(<event[ >][\s\S]*?<\/event>|<quote id=[\s\S]*?<\/quote>|^- [a-z]{3}_[a-z\d]{13}\b.*)/m;

const namesIn = (text: string): string[] => text.match(/\b[a-z]{3}_[a-z\d]{13}\b|https?:\/\/[^\s"<>)\\]+/g) ?? [];

/** A prompt's text, in which messages, hits and cards each stand in a frame. */
async function eraseFramed(text: string, { markers, ofCopy, ofMessage, ofRest }: Erasers): Promise<string> {
  let erased = "";
  for (const [index, part] of text.split(FRAMED).entries()) {
    const isCopy = index % 2 === 1 && namesIn(part.split("\n", 1)[0] ?? "").some((name) => markers.has(name));
    erased += await (isCopy ? ofCopy : part.startsWith("<event") ? ofMessage : ofRest)(part);
  }
  return erased;
}

/** Arguments are JSON inside a string, unless the model wrote them badly. */
async function eraseArguments(args: string, erase: Erase): Promise<string> {
  const parsed = tryJson(args);
  if (parsed === undefined) return erase(args);
  const erased = await eraseAll(parsed, erase, true);
  return erased === parsed ? args : JSON.stringify(erased);
}

export async function eraseInStep(step: Step, erasers: Erasers): Promise<Step> {
  const { ofRest } = erasers;
  if (step.kind === "pin") return { ...step, value: await eraseAll(step.value, (text) => eraseFramed(text, erasers)) };
  if (step.kind === "answer") {
    const { text, calls, carry } = step.answer;
    const erased = [];
    for (const call of calls) erased.push({ ...call, args: await eraseArguments(call.args, ofRest) });
    const answer = { ...step.answer, text: await ofRest(text), carry: await eraseAll(carry, ofRest), calls: erased };
    return { ...step, answer };
  }
  if (step.kind === "system" || step.kind === "repair" || !("text" in step)) return step;
  return { ...step, text: await eraseFramed(step.text, erasers) };
}

/** Pictures and a model's sealed reasoning cannot be read for words, and work that has ended needs neither. */
export function withoutUnreadable(step: Step, dropsImages: boolean): Step {
  if (step.kind === "answer") return { ...step, answer: { ...step.answer, carry: undefined } };
  return "images" in step && dropsImages ? { ...step, images: undefined } : step;
}

/** The terms that a journal's tools found by themselves, in code or on a page, before its model had said them. */
export function foundByTools(steps: Step[], terms: ReadonlyMap<string, string>, markers: ReadonlySet<string>): Words {
  const [found, said] = [new Words(true), new Set<string>()];
  for (const step of steps) {
    if (step.kind === "answer") {
      const { text, calls } = step.answer;
      for (const key of keysOf([text, ...calls.map(({ args }) => args.replaceAll("\\n", " "))].join(" ")))
        said.add(key);
    }
    if (step.kind !== "result" || namesIn(step.text).some((name) => markers.has(name))) continue;
    for (const key of keysOf(step.text)) if (terms.has(key) && !said.has(key)) found.terms.set(key, key);
  }
  return found;
}
