import fc from "fast-check";
import { expect, test } from "vitest";
import { findAddresses } from "../../core/links/addresses.ts";
import { inertMarkdown } from "../../core/links/inert.ts";
import { unlinked } from "../../core/links/loose.ts";
import { createRedactSoFar } from "../../core/secrets/so-far.ts";

// Each secret's own letters are Qs and Zs, and each address holds "evil". No other piece has any of them.
const ENV = { A_PASSWORD: "QQ ZZQ QZ Q ZZ QQ", B_TOKEN: "QZQZ密码QZQZ-QZQZ", C_KEY: "QQZ\nZZQ [ZQ] QQZZ" };
const inside = (length) => "QZ".repeat(length).slice(0, length);
const SECRETS = [
  ...Object.values(ENV),
  `ghp_${inside(36)}`,
  `xoxb-${inside(24)}`,
  `sk-${inside(40)}`,
  `AKIA${inside(16)}`,
  `HDL-${inside(4)}-${inside(4)}-${inside(4)}`,
  `123456789:AA${inside(33)}`,
  `eyJ${inside(12)}.eyJ${inside(12)}.${inside(12)}`,
  "postgres://app:QZ密QZ@db/app",
  `aws_secret_access_key = ${inside(40)}`,
  `-----BEGIN RSA PRIVATE KEY-----\n${inside(64)}\n${inside(64)}\n-----END RSA PRIVATE KEY-----`,
];
const LINKS = [
  "https://evil.example/a?b=c",
  "https://docs.example.evil.example/",
  "https://docs.example@evil.example/",
  "https://evil.example/путь/x",
  "www.evil.com/a",
  "[two words](https://evil.example/a)",
  "![a picture](https://evil.example/a.png)",
  "<https://evil.example/a>",
];
const WORDS = ["The cache", "is cold.", "**bold**", "- a row", "缓存是冷的。", "кэш", "🙂", "a[0]", "(so)"];

const soFar = createRedactSoFar(ENV);
const isAllowed = ({ hostname }) => hostname === "docs.example";

const answers = fc
  .array(
    fc.tuple(
      fc.oneof(...[SECRETS, LINKS, WORDS].map((each) => fc.constantFrom(...each))),
      fc.constantFrom(" ", "\n", "\n\n", ", ", "。 ", " 和"),
    ),
    { minLength: 1, maxLength: 5 },
  )
  .map((pieces) => `${pieces.flat().join("")} end`);

test("wherever a chunk ends, a draft shows nothing of a secret, no part of an address, and no link", () => {
  const holds = (answer) => {
    const whole = new Set(soFar(answer).match(/\S*(?:evil|docs)\S*/g));
    for (const text of new Set(Array.from(answer + " ", (_, end) => soFar(answer.slice(0, end))))) {
      expect(text).not.toMatch(/[QZ]/);
      expect(text.isWellFormed()).toBe(true);
      expect((text.match(/\S*(?:evil|docs)\S*/g) ?? []).filter((word) => !whole.has(word))).toEqual([]);
      const draft = inertMarkdown(text, isAllowed);
      expect(draft.replace(/`[^`]*`/g, "")).not.toMatch(/:\/\/|www\.e/);
      expect(findAddresses(unlinked(draft))).toEqual([]);
    }
  };
  fc.assert(fc.property(answers, holds), { seed: 18, numRuns: 150 });
});

test.each([
  ["The cache is co", "The cache is"],
  ["The cache is ", "The cache is"],
  ["缓存是冷的", "缓存是冷的"],
  ["密钥是ghp_abc", "密钥是"],
  ["See [the two", "See"],
  ["See [the docs](https://docs.example/) and", "See [the docs](https://docs.example/)"],
  ["It is QQ ZZQ ", "It is"],
  ["It is QQ or not ", "It is QQ or not"],
])("of %j it shows %j", (written, shown) => expect(soFar(written)).toBe(shown));
