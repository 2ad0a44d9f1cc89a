import { expect, test } from "vitest";
import { withCheckedLinks } from "../../features/muse/links.ts";

const REAL = "https://github.test/acme/api/pull/1";

test.each([
  [`- Real [#1](${REAL})\n- Made up [#2](${REAL}2)\n- No link`, `- Real [#1](${REAL})\n- No link`],
  [`See [#1](${REAL}) and [#9](https://other.test).`, `See [#1](${REAL}) and #9.`],
  ["Go to https://other.test/x or [https://other.test](https://other.test)!", "Go to  or \\!"],
  ['Look ![a](https://other.test/a.png)<a href="https://other.test">here</a>', "Look here"],
  [`## Shipped\n\n- [a][r]\n\n## Open\n\n- <${REAL}>\n\n[r]: https://other.test`, `## Open\n\n- <${REAL}>`],
])("a report keeps only links to its sources: %j", (written, posted) => {
  expect(withCheckedLinks(written, new Set([REAL]))).toBe(posted);
});
