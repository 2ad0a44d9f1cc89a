import { expect, test } from "vitest";
import { maskSeams } from "../../core/events/seams.ts";
import { hashOf } from "../../core/hash.ts";
import { createRedact } from "../../core/secrets/redact.ts";

const noise = (length, seed) => hashOf(seed).repeat(3).slice(0, length);
const SETTING = `own ${noise(30, "setting")}`;
const redact = createRedact({ SOME_KEY: SETTING });
const KEY_LINES = [1, 2, 3].map((line) => noise(64, `line ${line}`));

/** Each text, with what must not be left of it. */
const SECRETS = [
  [`ghp_${noise(36, "token")}`, [noise(36, "token")]],
  [SETTING, [SETTING]],
  [`postgres://ada:${noise(24, "password")}@db/app`, [noise(24, "password")]],
  [`-----BEGIN PRIVATE KEY-----\n${KEY_LINES.join("\n")}\n-----END PRIVATE KEY-----`, KEY_LINES],
];

/** As they are stored: trimmed by the client, and each masked alone. */
const joined = (...texts) =>
  maskSeams(
    texts.map((text) => ({ text: redact(text.trim()), details: {} })),
    redact,
  ).map(({ text }) => text);

test.each(SECRETS)(
  "wherever credential %# is cut, no eight characters of it are left, and the words around it are",
  (secret, kept) => {
    const pieces = kept.flatMap((each) => Array.from({ length: each.length - 7 }, (_, at) => each.slice(at, at + 8)));
    for (const fence of ["", "```"]) {
      for (let cut = 1; cut < secret.length; cut++) {
        const texts = joined(`Before ${secret.slice(0, cut)}\n${fence}`, `${fence}\n${secret.slice(cut)}\nAfterwards.`);
        expect(
          pieces.filter((piece) => texts.join("").includes(piece)),
          `cut at ${cut}`,
        ).toEqual([]);
        expect(texts).toEqual([expect.stringMatching(/^Before/), expect.stringMatching(/Afterwards\.$/)]);
      }
    }
  },
);

test("a key that runs through a whole part is masked in the next too", () => {
  const parts = [
    `-----BEGIN PRIVATE KEY-----\n${KEY_LINES[0]}`,
    KEY_LINES[1],
    `${KEY_LINES[2]}\n-----END PRIVATE KEY-----\nWhy?`,
  ];
  expect(joined(...parts)).toEqual(["[redacted]", "[redacted]", "[redacted]\nWhy?"]);
});

test("parts with no credential stay as they are", () => {
  const parts = ["A task-list and https://example.com:", "8080/path_that_is_long_enough_to_be_a_token"];
  expect(joined(...parts)).toEqual(parts);
});
