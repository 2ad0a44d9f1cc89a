import { expect, test } from "vitest";
import { pdfToText, wordToText } from "../../core/documents/extract.ts";
import { pdfOf, wordOf } from "../support/documents.ts";

const { signal } = new AbortController();
const LIMITS = { pages: 3, memoryMb: 768, timeoutMs: 60_000 };

test("a PDF is read by pages, and a Word file with its tables", async () => {
  expect(await pdfToText(pdfOf(["Größe", ""]), signal)).toBe("[Page 1]\nGröße\n\n[Page 2 has no text]");
  expect(await wordToText(wordOf("日本語 &lt;b&gt;", ["Quota", "42"]), signal)).toMatch(/^日本語 <b>\n+Quota +\| 42/);
});

test.each([
  ["may be a scan", pdfOf(["", ""]), {}],
  ["it is encrypted", pdfOf(["Secret"], { isEncrypted: true }), {}],
  ["it is damaged", Buffer.from("<html>"), {}],
  ["over 3 pages", pdfOf(["a", "b", "c", "d"]), {}],
  ["or 150 MB of memory", pdfOf([Buffer.alloc(100 * 2 ** 20, " ")]), { memoryMb: 150 }],
  ["takes over 0.001 s", pdfOf(["a"]), { timeoutMs: 1 }],
])("a PDF is refused: %s", async (cause, content, limits) => {
  await expect(pdfToText(content, signal, { ...LIMITS, ...limits })).rejects.toThrow(cause);
});
