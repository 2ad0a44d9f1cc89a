import { expect, test } from "vitest";
import { withoutMemory } from "../../features/erasure/clauses.ts";
import { createErase, rareTerms, Words } from "../../features/erasure/words.ts";

async function wanting(text) {
  const words = await new Words().add(text);
  return { words, own: new Set(words.terms.keys()), rare: new Set(rareTerms(words)), foreign: new Set() };
}

test.each([
  ["Invoices close on the 5th.", "On the 5th, invoices are closed!", "On the [erased]!"],
  ["The PIN is 4711.", "It is **4711**, as of ses_4711000000000.", "It is **[erased]**, as of ses_4711000000000."],
  ["The word is quillwort.", "https://x.example/?q=%20Quillwort myQuillwortKey", "https://x.example/?q=%[erased]"],
  ["The word is quillwort.", 'titled "So, quil…"', 'titled "So, [erased]…"'],
  ["The codename is blue-door.", "Ship blue-door, and paint the door red.", "Ship [erased], and paint the door red."],
  ["Das Türwort heißt Löwenzahn.", "Es ist LÖWENZAHN.", "Es ist [erased]."],
  ["门的口令是芝麻开花", "答案：芝麻开花。", "答案：[erased]。"],
  ["Use tabs.", "Use the other door.\nKeep tabs on it.", "Use the other door.\nKeep tabs on it."],
])("%s is erased from %j", async (memory, copy, left) => {
  expect(await createErase(await wanting(memory), [])(copy)).toBe(left);
});

test.each([
  ["Releases go out on Thursday.", "@heddle remember that we ship on Thursdays", "[erased]"],
  [
    "Invoices close on the 5th.",
    "Invoices close on the 5th and migrate old invoices",
    "[erased] and migrate old invoices",
  ],
  ["Invoices close on the 5th.", "Invoices close on the 5th. Export the invoices", "[erased]. Export the invoices"],
  ["Invoices close on the 5th.", "close the old issue", "close the old issue"],
])("%s is taken out of the message %j", async (memory, message, left) => {
  expect(withoutMemory(message, await wanting(memory))).toBe(left);
});
