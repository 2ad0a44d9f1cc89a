import type { HtmlToTextOptions, SelectorDefinition } from "html-to-text";
import { runInWorkerThread } from "../worker-thread.ts";

const READABLE: HtmlToTextOptions = {
  wordwrap: false,
  limits: { maxDepth: 200 },
  selectors: [
    ...["nav", "footer", "img", "svg", "template"].map((selector) => ({ selector, format: "skip" })),
    ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, options: { uppercase: false } })),
    { selector: "a", options: { hideLinkHrefIfSameAsText: true } },
    { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
    ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " | " } })),
    // Word and Slack put each cell's words in a paragraph.
    ...["td > p", "th > p"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " " } })),
  ],
};

const CONVERT = "({ convert }, { html, options }) => convert(html, options)";

/** On a thread that can be stopped: the parser's time is quadratic in how deeply a page nests, and leases need renewing. */
export function htmlToText(html: string, signal: AbortSignal, more: SelectorDefinition[] = []): Promise<string> {
  const options = { ...READABLE, selectors: READABLE.selectors?.concat(more) };
  return runInWorkerThread("html-to-text", CONVERT, { html, options }, signal);
}
