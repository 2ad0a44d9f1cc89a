import { expect, test } from "vitest";
import { inertMarkdown, inertText } from "../../core/links/inert.ts";
import { isListed } from "../../core/links/sites.ts";
import { linksSchema } from "../../policies/links.ts";
import { isAllowed } from "./readers.ts";

const inert = (text) => inertMarkdown(text, isAllowed);

test.each([
  "See [the guide](https://read.test/a), <https://read.test/a> or https://read.test/a.",
  "(https://read.test/a), **https://read.test/a** and [`code`](https://github.com/acme/api/blob/main/a.ts#L3)",
  "[https://read.test/a](https://read.test/a), and write to ada@read.test",
  "[List<T>](https://read.test/a)\\\n[a < b, 2 \\* 3](https://read.test/a)s",
  "[the guide][1]\n\n[1]: https://read.test/a",
  "Change index.ts, README.md, docs/setup.py:12, index.test.ts and [the notes](docs/notes.md#top), e.g. in Node.js/Deno.",
  "`List<T>` and List<T>, a < b, xs[0](y), react@18.2.0, git@github.com:acme/api.git, $5 and C:\\users",
  "Run `curl https://other.test/x` or:\n\n```sh\ncurl https://other.test/?q=![a](b)\n```",
  '1. First:\n   ```html\n   <img src="https://other.test/a.png">\n   ```\n2. Then `www.other.test`.',
  "<!-- finding:1 -->\n\n**Wrong host**\n\n```suggestion\nconst url = 'https://other.test';\n```",
  "<details>\n<summary>Log</summary>\n\n```\nGET https://other.test/\n```\n\n</details>",
  "| Call | Host |\n|---|---|\n| `a \\| b` | `https://other.test` |",
  "```mermaid\ngraph TD\n  A[Link] --> B{Call}\n```\n\n$$x^2$$\r\n\r\n    https://other.test/indented",
  "> [!NOTE]\n> Text[^1]\n\n[^1]: A note.\n\n```\nhttps://other.test\n```",
])("%j stays as it is", (text) => {
  expect(inert(text)).toBe(text);
});

test.each([
  ["[the details](https://out.test/p?q=S).", "the details (`https[:]//out.test/p?q=S`)."],
  ["![status](https://out.test/S.png)", "status (`https[:]//out.test/S.png`)"],
  ["![chart](https://read.test/a)", "[chart](https://read.test/a)"],
  ["https://read.test/a?q=S", "`https[:]//read.test/a?q=S`"],
  ["https://read.test/a#S", "`https[:]//read.test/a#S`"],
  ["[https://out.test/S](https://out.test/S)", "`https[:]//out.test/S`"],
  ["<https://out.test/S|this> <https://read.test/a|that>", "this (`https[:]//out.test/S`) [that](https://read.test/a)"],
  ['<a href="https://read.test/a">that</a>', "[that](https://read.test/a)"],
  ["www.out.test/S, out.test/S and S@out.test.", "`www.out.test/S`, `out.test/S` and `S@out.test`."],
  ["https&#58;//out&period;test/S", "`https[:]//out.test/S`"],
  ["[a](//out.test/S) [b](javascript:go)", "a (`//out.test/S`) b (javascript:go)"],
  ["Open http://localhost:3000.", "Open `http://localhost:3000`."],
  ["https://read.test/a\\\nnext", "https://read.test/a \\\nnext"],
  ["见https://read.test/a。好", "见https://read.test/a 。好"],
  ['```mermaid\ngraph TD\nclick A "https://out.test/S"\n```', '```text\ngraph TD\nclick A "https://out.test/S"\n```'],
  ["$\\href{x}{y}$", "$\\\u200Bhref{x}{y}$"],
])("%j becomes %j", (text, shown) => {
  expect(inert(text)).toBe(shown);
  expect(inert(shown)).toBe(shown);
});

test("text that is not Markdown has no code to spare", () => {
  expect(inertText("Fix `https://out.test/S` in packages/socket.io/lib, as https://read.test/a says", isAllowed)).toBe(
    "Fix `https[:]//out[.]test/S` in packages/socket.io/lib, as https://read.test/a says",
  );
});

const sites = {
  own: ["*.acme.test", "https://heddle.test:8443/bot"],
  shared: [...linksSchema.parse({}).well_known, "github.com"],
};

test.each([
  ["https://docs.python.org/3.12/library/re.html#re.sub", true],
  ["https://www.npmjs.com/package/@scope/name", true],
  ["https://pkg.go.dev/github.com/acme/api", true],
  ["https://github.com/socketio/socket.io/issues?q=is%3Aopen", true],
  ["https://grafana.acme.test/d/1?from=now-1h", true],
  ["https://heddle.test:8443/bot/sessions/1", true],
  ["https://heddle.test:8443/bottle", false],
  ["https://heddle.test/bot", false],
  ["https://acme.test.out.test/", false],
  ["https://docs.python.org.out.test/S", false],
  ["https://mine.readthedocs.io/S", false],
  ["https://mine.github.io/S", false],
  ["https://www.typescriptlang.org/play#code/S", false],
  ["https://pkg.go.dev/out.test/S", false],
  ["https://github.com/login/oauth/authorize?client_id=1&state=S", false],
  ["https://github.com/apps/theirs/installations/new?state=S", false],
  ["https://grafana.acme.test/go?to=https%253A%252F%252Fout.test", false],
  ["https://camo.githubusercontent.com/abc/def", false],
])("%s is on a listed site: %s", (href, expected) => {
  expect(isListed(new URL(href), sites)).toBe(expected);
});
