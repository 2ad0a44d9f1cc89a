import fc from "fast-check";
import { expect, test } from "vitest";
import { renderer } from "../../apps/bot/channels/discord/render.ts";
import { renderParts as forGitHub } from "../../apps/bot/channels/github/render.ts";
import { renderParts as forSlack } from "../../apps/bot/channels/slack/render.ts";
import { renderParts as forTelegram } from "../../apps/bot/channels/telegram/render.ts";
import { inertMarkdown } from "../../core/links/inert.ts";
import { joinChecked, splitChecked } from "../../core/links/pieces.ts";
import { atOnce } from "../../core/pausable.ts";
import { isAllowed, leadsOut, onDiscord, onGitHub, onSlack, onTelegram } from "./readers.ts";

const RUNS = { seed: Number(process.env.SEED ?? 15), numRuns: Number(process.env.RUNS ?? 400) };

/** Each piece of a line, between its commas. */
const listed = (lines) => fc.constantFrom(...lines.flatMap((line) => line.split(",")));

const address = listed([
  "https://out.test/S,HTTP://S.out.test,//out.test/S,www.out.test/S,out.test/S,S.out.test",
  "S@out.test,mailto:S@out.test,tg://resolve?domain=S,https:out.test/S,/\\out.test/S",
  "https&#58;//out&#46;test/S,https\\://out\\.test/S,ht*tps*://out**.**test/S,https://github.com@out.test/S",
  "https://read.test/a,https://read.test/a,https://read.test/a?S,https://github.com/acme,ada@read.test",
]);
const form = listed([
  "[a\\](#),[<b> < \\[#](#),[\\<a href=#>](#),#\\",
  "#,#,[t](#),[t](<#> 'a'),[#](#),[a [b] c](\n#),![t](#),<#>,<#|t>,`#`,``#``",
  "[r]: #,[r]:\n  <#>,<a href=\"#\">t</a>,<a\nhref=#>,<img src='#'>,<video poster=#>,\n```\n#\n```\n",
  '<picture><source srcset="#"></picture>,[t](# "`"),\n\n    #\n,| # |',
]);
const link = fc.tuple(form, address).map(([each, url]) => each.replaceAll("#", () => url));
const markup = listed([
  "\n,\n,\n\n,\n\n, , ,S,`,``,```,~~~,\n```\n,\\,*,**,_,!,[,]",
  '(,),[r],![r],[t][r],[](),<,>,",|,\n-|-\n,\n> ,\n- ,\n2. ,    ,\t,# ',
  "<div>,<pre>,</pre>,<x>,<!--,-->,<?,[^1],\n[^1]: ,$,&amp;,&lt;,。,\r,\n===\n",
]);
const written = fc
  .array(fc.oneof(link, markup, markup), { minLength: 1, maxLength: 14, size: "max" })
  .map((all) => all.join(""));
const checked = written.map((text) => inertMarkdown(text, isAllowed));

function expectNoWayOut(addresses, shown) {
  expect(addresses.filter(leadsOut), JSON.stringify(shown)).toEqual([]);
}

test.each([
  ["GitHub", forGitHub, onGitHub],
  ["Slack", forSlack, onSlack],
  ["Telegram", forTelegram, onTelegram],
  ["Discord", (text) => renderer.partsOf(text), onDiscord],
])("whatever a model writes, %s gets no link or picture that leads out", (_, render, read) => {
  fc.assert(
    fc.property(checked, (text) => expectNoWayOut(render(text).flatMap(read), [text, render(text)])),
    RUNS,
  );
});

test("nor does one come of joining checked texts, or of cutting one", () => {
  fc.assert(
    fc.property(checked, checked, fc.integer({ min: 30, max: 90 }), (first, second, most) => {
      const whole = joinChecked([first, second]);
      const parts = [whole, ...atOnce(splitChecked(whole, (part) => part.length <= most))];
      expectNoWayOut(parts.flatMap(onGitHub), parts);
    }),
    RUNS,
  );
});

test("checking again changes nothing", () => {
  fc.assert(
    fc.property(checked, (text) => inertMarkdown(text, isAllowed) === text),
    RUNS,
  );
});

test("without the check, the same texts do lead out", () => {
  const texts = fc.sample(written, { ...RUNS, numRuns: 100 });
  const leaking = (render, read) => texts.filter((text) => render(text).flatMap(read).some(leadsOut)).length;
  expect(leaking(forGitHub, onGitHub)).toBeGreaterThan(20);
  expect(leaking(forSlack, onSlack)).toBeGreaterThan(10);
  expect(leaking(forTelegram, onTelegram)).toBeGreaterThan(10);
});
