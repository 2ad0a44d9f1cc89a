import fc from "fast-check";
import { expect, test } from "vitest";
import { renderParts } from "../../../apps/bot/channels/telegram/render.ts";
import { documents, FAMILY, HOSTILE, referenceParse } from "../../core/markdown/documents.ts";
import { readText } from "../../support/telegram/markup.ts";

/** What each part shows. It throws where Telegram would refuse either form, or drop some formatting. */
const shown = (markdown) =>
  renderParts(markdown).map(({ html, plain }) => {
    readText({ text: plain });
    const { text, entities } = readText({ text: html, parse_mode: "HTML" });
    expect(entities).toHaveLength(html.match(/<(?!\/|code class)/g)?.length ?? 0);
    return text;
  });

test.each([
  ["Use Map<string, T> when a < b && c", "Use Map&lt;string, T&gt; when a &lt; b &amp;&amp; c"],
  ["A List<T> is <b>not bold</b>", "A List&lt;T&gt; is &lt;b&gt;not bold&lt;/b&gt;"],
  ["# A **big** one\n\n*a* ~~b~~ `c<`", "<b>A big one</b>\n\n<i>a</i> <s>b</s> <code>c&lt;</code>"],
  ["```ts\nif (a) b;\n```", '<pre><code class="language-ts">if (a) b;</code></pre>'],
  ['```"><b>\nx\n```', "<pre>x</pre>"],
  ["> a\n> > b", "<blockquote>a\n\nb</blockquote>"],
  ["- a\n  - b\n  - [x] c\n\n3. d\n4. e", "• a\n    ◦ b\n    ☑ c\n\n3. d\n4. e"],
  ["| Job | s |\n|-|-:|\n| lint | 4 |\n| test | 120 |", "<pre>Job     s\n----  ---\nlint    4\ntest  120</pre>"],
  ["| Job | Is |\n|-|-|\n| a | ✅ |\n| b | ❌ |", "<b>Job</b>: a\n<b>Is</b>: ✅\n\n<b>Job</b>: b\n<b>Is</b>: ❌"],
  ["[the `docs`](https://example.com/?a=1&b=2)", '<a href="https://example.com/?a=1&amp;b=2">the docs</a>'],
  ["![a chart](https://example.com/a.png)", '<a href="https://example.com/a.png">a chart</a>'],
  ["[Ada](tg://user?id=1001)", "Ada (<code>tg://user?id=1001</code>)"],
  ['<a href="tg://user?id=1">x</a>', "&lt;a href=&quot;<code>tg://user?id=1</code>&quot;&gt;x&lt;/a&gt;"],
  ["[the run](http://localhost:3000/s)", "the run (http://localhost:3000/s)"],
  ["Ask @grace or ada@example.com", "Ask @grace or <code>ada@example.com</code>"],
])("%j is %j", (markdown, html) => {
  expect(renderParts(markdown).map((part) => part.html)).toEqual([html]);
});

test("a message that names a crowd notifies nobody", () => {
  const names = ["alice", "bruno", "carol", "david", "erika"].map((name) => `@${name}`).join(" ");
  const [{ html, plain }] = renderParts(`${names} &#64;frank \`@types/node\``);
  expect(html.match(/@\w+/g)).toEqual(["@types"]);
  expect(plain).not.toMatch(/@\w/);
});

test("a code block and an emoji across the limit are split whole", () => {
  const code = `${"a".repeat(4090)}${FAMILY}${"b".repeat(1900)}`;
  const parts = shown(`\`\`\`\n${code}\n\`\`\``);
  expect(parts.join("")).toBe(code);
  expect(parts.map((part) => part.includes(FAMILY)).sort()).toEqual([false, true]);
});

test("formatting past Telegram's hundred entities goes on in another part", () => {
  expect(shown("[a](https://a.io) ".repeat(150))).toHaveLength(2);
});

/** A table's header is left out, since it is repeated beside its cells. */
function visible(node) {
  const children = node.children?.slice(node.type === "table" ? 1 : 0);
  return children?.map(visible).join("") ?? (node.value ?? node.alt ?? "").replace(/\s/g, "");
}

function missing(wanted, text) {
  let found = 0;
  for (let at = 0; at < text.length; at++) if (text[at] === wanted[found]) found++;
  return wanted.slice(found, found + 60);
}

test("any document splits into valid parts, with no text lost", () => {
  let split = 0;
  fc.assert(
    fc.property(fc.array(documents, { minLength: 10, maxLength: 14 }), (texts) => {
      const markdown = texts.join("\n\n");
      const parts = shown(markdown);
      if (parts.length > 1) split++;
      expect(missing(visible(referenceParse(markdown)), parts.join(""))).toBe("");
      expect(parts.join("\n").split(FAMILY).length).toBe(markdown.split(FAMILY).length);
    }),
    { seed: 1, numRuns: 20 },
  );
  expect(split).toBeGreaterThan(15);
});

test("a jumble of markup splits into valid parts, with no letter lost", () => {
  const pieces = [
    ...'*_`~[]\\<!#>-&"@\n\t xyz'.split(""),
    "\n\n",
    "\n- ",
    "\n> ",
    "**",
    "😀",
    "\ud83d",
    "<b>",
    "</pre>",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { minLength: 3000, maxLength: 6000, size: "max" }), (jumble) => {
      const markdown = jumble.join("").replace(/[`~]{3,}/g, " ");
      expect(
        shown(markdown)
          .join("")
          .match(/[xyz😀]/gu),
      ).toEqual(markdown.match(/[xyz😀]/gu));
    }),
    { seed: 1, numRuns: 20 },
  );
});

test.each(["nested quotes", "nested lists", "one grapheme", "a huge address", "a header that fills a part"])(
  "delivers the whole of %s",
  (name) => {
    expect(shown(HOSTILE[name]).at(-1)).toContain("end");
  },
);
