import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import PQueue from "p-queue";
import { z } from "zod";
import { isBehind } from "../queues/behind.ts";
import { SECOND_MS } from "../time.ts";
import { htmlToText } from "./html.ts";

const require = createRequire(import.meta.url);

const LIMITS = { pages: 2000, memoryMb: 768, timeoutMs: 60 * SECOND_MS };
const MAX_OUTPUT_BYTES = 32 * 2 ** 20;
const MAX_HTML_LENGTH = 4_000_000;

/** Its message says why, to follow "I could not read it:". */
export class Unreadable extends Error {}

/** Each is the source of a function of its library, a file's bytes and the limits. */
const PDF = `async ({ getDocumentProxy, extractText }, bytes, { pages }) => {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { isEvalSupported: false, verbosity: 0 });
  return pdf.numPages > pages ? { fault: "TooLong" } : { parts: (await extractText(pdf)).text };
}`;
const WORD = `async ({ convertToHtml, images }, buffer) => {
  const { value } = await convertToHtml({ buffer }, { convertImage: images.imgElement(() => ({})) });
  return { parts: [value] };
}`;

// What a small file unpacks to lies outside the heap, where only ending a whole process bounds it. A second thread
// watches, since the first may never pause.
const WATCH = `
  const { memoryMb, timeoutMs } = require("node:worker_threads").workerData;
  const end = () => process.kill(process.pid, "SIGKILL");
  setTimeout(end, timeoutMs);
  setInterval(() => process.memoryUsage.rss() > memoryMb * 2 ** 20 && end(), 20);`;
const scriptOf = (library: string, source: string, limits: Limits) => `
  const limits = ${JSON.stringify(limits)};
  const watch = new (require("node:worker_threads").Worker)(${JSON.stringify(WATCH)}, { eval: true, workerData: limits });
  console.log = () => {};
  Promise.all([require("node:stream/consumers").buffer(process.stdin), require("node:events").once(watch, "online")])
    .then(([bytes]) => (${source})(require(${JSON.stringify(library)}), bytes, limits))
    .catch((error) => ({ fault: String(error?.name) }))
    .then((result) => process.stdout.write(JSON.stringify(result), () => process.exit()));`;

type Limits = typeof LIMITS;

const tooCostly = ({ timeoutMs, memoryMb }: Limits) =>
  new Unreadable(`it takes over ${timeoutMs / SECOND_MS} s or ${memoryMb} MB of memory to read`);

const outcome = z.object({ parts: z.array(z.string()).default([]), fault: z.string().optional() });
const lane = new PQueue({ concurrency: 2 });

/** In a process of its own, which has none of Heddle's settings. */
async function partsOf(library: string, source: string, content: Buffer, signal: AbortSignal, limits: Limits) {
  const run = () =>
    new Promise<string | undefined>((resolve) => {
      const options = { env: {}, signal, maxBuffer: MAX_OUTPUT_BYTES };
      execFile(process.execPath, ["-e", scriptOf(library, source, limits)], options, (error, output) =>
        resolve(error ? undefined : output),
      )
        .stdin?.on("error", () => {})
        .end(content);
    });
  const output = await lane.add(run, { priority: isBehind() ? -1 : 0 });
  signal.throwIfAborted();
  if (!output) throw tooCostly(limits);
  const { parts, fault } = outcome.parse(JSON.parse(output));
  if (fault === "PasswordException") throw new Unreadable("it is encrypted. Send a copy that needs no password");
  if (fault === "TooLong") throw new Unreadable(`it has over ${limits.pages} pages`);
  if (fault) throw new Unreadable("it is damaged");
  // A glyph that its font does not name comes as NUL.
  return parts.map((part) => part.replaceAll("\0", "").trim());
}

export async function pdfToText(content: Buffer, signal: AbortSignal, limits = LIMITS): Promise<string> {
  const pages = await partsOf(require.resolve("unpdf"), PDF, content, signal, limits);
  if (!pages.some(Boolean))
    throw new Unreadable("it holds no text, and may be a scan. Send its pages as pictures, or a copy with text");
  return pages
    .map((text, index) => (text ? `[Page ${index + 1}]\n${text}` : `[Page ${index + 1} has no text]`))
    .join("\n\n");
}

export async function wordToText(content: Buffer, signal: AbortSignal, limits = LIMITS): Promise<string> {
  const [html = ""] = await partsOf(require.resolve("mammoth"), WORD, content, signal, limits);
  if (html.length > MAX_HTML_LENGTH) throw new Unreadable("it has over 4 million characters of text and markup");
  const deadline = AbortSignal.timeout(limits.timeoutMs);
  const text = await htmlToText(html, AbortSignal.any([signal, deadline])).catch((error: unknown) => {
    throw deadline.aborted ? tooCostly(limits) : error;
  });
  if (!text.trim()) throw new Unreadable("it holds no text. Send its pictures by themselves");
  return text;
}
