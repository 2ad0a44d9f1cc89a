import { MantineProvider } from "@mantine/core";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "../../apps/web/ui/markdown.tsx";

const live = ["https://a.test/", "https://a.test/c.png", "https://b.test/"];

const render = (text) =>
  renderToStaticMarkup(createElement(MantineProvider, null, createElement(Markdown, { live }, text)))
    .replace(/^.*<\/style>/s, "")
    .replace(/ (?!href|start)[\w-]+="[^"]*"/g, "")
    .replace(/^<div>(.*)<\/div>$/s, "$1");

test.each([
  [
    "# Title\n\n3. **a**\n4. `b`",
    '<p><strong>Title</strong></p><ol start="3"><li><strong>a</strong></li><li><code>b</code></li></ol>',
  ],
  ["```js\n<a>\n```\nafter", "<pre>&lt;a&gt;\n</pre><p>after</p>"],
  ["<img src=x onerror=y>", "<p>&lt;img src=x onerror=y&gt;</p>"],
  ["![cat](https://a.test/c.png)", '<p><a href="https://a.test/c.png">[image: cat]</a></p>'],
  ["[![cat](https://a.test/c.png)](https://b.test)", '<p><a href="https://b.test">[image: cat]</a></p>'],
  [
    "ses_0000000000001 [ses_0000000000002](https://a.test)",
    '<p><u><a href="/sessions/ses_0000000000001">ses_0000000000001</a></u> <a href="https://a.test">ses_0000000000002</a></p>',
  ],
  [
    "[a](javascript:x) [b](/settings) [c](//a.test)",
    "<p>[a](javascript:x) b (<code>/settings</code>) c (<code>//a.test</code>)</p>",
  ],
  ["[a](https://a.test/?q=1) https://c.test", "<p>a (<code>https://a.test/?q=1</code>) https://c.test</p>"],
])("renders %j", (text, html) => {
  expect(render(text)).toBe(html);
});

test.each(["> ", "- ", "*a* "])("text made of %j is shown whole, as it was written", (unit) => {
  expect(render(`${unit.repeat(10_000)}end`)).toMatch(/^<pre>.*end<\/pre>$/);
});
