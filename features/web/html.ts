import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { HtmlToTextOptions } from "html-to-text";

const require = createRequire(import.meta.url);

const READABLE: HtmlToTextOptions = {
  wordwrap: false,
  limits: { maxDepth: 200 },
  selectors: [
    ...["nav", "footer", "img", "svg", "template"].map((selector) => ({ selector, format: "skip" })),
    ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, options: { uppercase: false } })),
    { selector: "a", options: { hideLinkHrefIfSameAsText: true } },
    { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
    ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " | " } })),
  ],
};

const CONVERT = `
  const { parentPort, workerData: { library, html, options } } = require("node:worker_threads");
  parentPort.postMessage(require(library).convert(html, options));`;

/** On a thread that can be stopped: the parser's time is quadratic in how deeply a page nests, and leases need renewing. */
export async function htmlToText(html: string, signal: AbortSignal): Promise<string> {
  const workerData = { library: require.resolve("html-to-text"), html, options: READABLE };
  const worker = new Worker(CONVERT, { eval: true, workerData, execArgv: [] });
  try {
    const [text] = (await once(worker, "message", { signal })) as [string];
    return text;
  } finally {
    await worker.terminate();
  }
}
