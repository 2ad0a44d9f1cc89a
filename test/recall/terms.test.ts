import fc from "fast-check";
import { expect, test } from "vitest";
import { datesIn } from "../../features/recall/dates.ts";
import { splitPassages } from "../../features/recall/passages.ts";
import { termsOf } from "../../features/recall/terms.ts";

test.each([
  ["deploying", "We deployed it"],
  ["buy", "She bought two"],
  ["Ada", "Ada’s branch"],
  ["cafe", "the CAFÉ"],
  ["api", "ＡＰＩ"],
  ["retry limit", "raise maxRetryLimit"],
  ["retryLimit", "RETRY_LIMIT=3"],
  ["http server", "new HTTPServer()"],
  ["PostgreSQL", "postgre_sql"],
  ["postgresql", "PostgreSQL"],
  ["intake", "see core/events/intake.ts:42"],
  ["intake.ts", "see core/events/intake.ts:42"],
  ["3f2a9c1", "reverts 3f2a9c1d0b7e4455aa66bb77cc88dd99ee00ff11."],
  ["#42", "fixed in acme/api#42."],
  ["数据库", "我们的数据库迁移失败了"],
  ["猫", "我的猫很可爱"],
  ["redis", "重启Redis服务"],
  ["サーバー", "サーバーを再起動した"],
  ["배포", "배포를 했습니다"],
  ["ข้อมูล", "ฐานข้อมูลล่ม"],
  ["ошибка", "Ошибка сборки"],
])("%s is found in %s", (query, text) => {
  expect(termsOf(query)).not.toEqual([]);
  expect(termsOf(text)).toEqual(expect.arrayContaining(termsOf(query)));
});

test("words that say nothing give no terms", () => {
  expect(termsOf("What didn't they do? It's … 👍")).toEqual([]);
});

test.each([
  ["on 8 May, 2023", "year:2023 month:5 day:5-8"],
  ["by March 3rd", "month:3 day:3-3"],
  ["2024-11-02 outage", "year:2024 month:11 day:11-2"],
  ["in Oct 2022", "year:2022 month:10"],
  ["in June", "month:6"],
  ["2024年3月5日的会议", "year:2024 month:3 day:3-5"],
  ["yesterday", "year:2024 month:12 day:12-31"],
  ["we may march on port 2020", ""],
])("the date of %j is %j", (query, tags) => {
  expect(datesIn(query, new Date("2025-01-01T10:00:00Z")).join(" ")).toBe(tags);
});

test("passages are short, well formed, where they say, and hold every word", () => {
  const piece = fc.tuple(fc.constantFrom("word ", "\n\n", "😀", "字", "x", "End. "), fc.nat(900));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const whole = pieces.map(([text, times]) => text.repeat(times)).join("");
      const passages = splitPassages(whole);
      for (const { start, text } of passages) {
        expect(text.length <= 1200 && text.isWellFormed() && whole.startsWith(text, start)).toBe(true);
      }
      const joined = passages.map(({ text }) => text).join("");
      expect(joined.replace(/\s/g, "")).toBe(whole.replace(/\s/g, ""));
    }),
    { seed: 1 },
  );
});
