import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { atOnce } from "../../core/pausable.ts";
import { unfolded } from "../../features/calendars/feed/components.ts";
import { download } from "../../features/calendars/feed/download.ts";
import { entriesIn } from "../../features/calendars/feed/entries.ts";
import { showWhen } from "../../features/calendars/show.ts";
import { listen } from "../support/listen.ts";
import { event, feedOf } from "./feed.ts";

/** Europe's clocks change on the 28th, and America's have already. */
const SPAN = { since: new Date("2027-03-22T00:00Z"), until: new Date("2027-04-05T00:00Z") };

const sample = (name) => readFileSync(new URL(`feeds/${name}.ics`, import.meta.url));
const read = (body, zone?) => atOnce(entriesIn(unfolded(Buffer.from(body)), SPAN, zone));

function listed(body, zone?) {
  const { entries, leftOut } = read(body, zone);
  return [...entries.map((each) => `${showWhen(each, "UTC").replaceAll(" 2027", "")}: ${each.title}`), ...leftOut];
}

const EXPECTED = {
  google: [
    "Mon 22 Mar, 08:30 to 08:45: Standup",
    "Tue 23 Mar, 15:00 to 16:00: Pricing, round 2",
    "Wed 24 Mar, 13:00 to 13:15: Standup (late)",
    "Fri 26 Mar to Mon 29 Mar, all day: Easter break",
    "Mon 29 Mar, 07:30 to 07:45: Standup",
    "Tue 30 Mar, 06:00 to 06:30: Dentist",
    "Wed 31 Mar, 07:30 to 07:45: Standup",
  ],
  outlook: [
    "Mon 22 Mar, 12:00 to 12:30: Zone that is not described",
    "Tue 23 Mar, 16:00 to 16:30: Triage",
    "Wed 24 Mar, 09:00 to 10:00: Custom zone",
    "Thu 25 Mar, all day: No meetings",
    "Mon 29 Mar, 09:00 to 10:00: Zone by its label",
    "Wed 31 Mar, 08:00 to 09:00: Custom zone",
    "Wed 31 Mar, 20:00 to 21:00: Close the books",
    "Fri 2 Apr, all day: No meetings",
  ],
  apple: [
    "Tue 23 Mar, 16:30 to 17:30: Lunch 🥗",
    "Wed 24 Mar, 23:00 to Thu 25 Mar, 07:00: Flight",
    "Sat 27 Mar, 08:00 to 08:30: Run",
    "Sun 28 Mar, 07:00 to 07:30: Run",
    "Thu 1 Apr, all day: Grace’s birthday",
  ],
  nextcloud: [
    "Mon 22 Mar, 15:00 to 15:45: Planung",
    "Tue 23 Mar, 07:00 to 07:45: Planung",
    "Fri 26 Mar, 10:00 to 11:00: Invited to one of a series",
    "Sun 28 Mar, 14:00 to 14:45: Planung",
    "Wed 31 Mar, 15:00 to 15:30: Planung (kürzer)",
    "Sat 3 Apr, 15:00 to 15:30: Planung (kürzer)",
  ],
};

test.each(Object.keys(EXPECTED))("reads a feed as %s writes it, however its lines end", (name) => {
  const text = sample(name).toString();
  const ended = ["\n", "\r", " \r\n"].map((end) => text.replace(/\r\n(?![ \t])/g, end).trimEnd());
  for (const body of [text, `\uFEFF${text}\r\n\r\n`, text.replaceAll("\r\n", "\n"), ...ended])
    expect(listed(body, "Europe/London")).toEqual(EXPECTED[name]);
});

test("keeps where it is, who comes and what is private, and nothing of an alarm", () => {
  const { entries } = read(sample("google"));
  expect(entries[1].details).toBe(
    "Where: Room 2, Berlin\nOrganiser: Zoë Müller\nWith: ada@example.com\nTiers, limits; and the rest.\n\nJoin: https://meet.example/abc-defg-hij",
  );
  expect(entries.filter(({ isPrivate }) => isPrivate).map(({ title }) => title)).toEqual(["Dentist"]);
  expect(read(sample("apple")).entries[0].details).toBe(
    "Where: Corner Café 1 Main St, Springfield\nWith: Hopper, Grace",
  );
});

test("joins a line that is folded inside a letter", () => {
  const [before, after] = feedOf(event("Café", "20270323T100000Z")).split(/(?<=SUMMARY:Caf)é/);
  const body = Buffer.concat([Buffer.from(before), Buffer.from([0xc3, 13, 10, 32, 0xa9]), Buffer.from(after)]);
  expect(read(body).entries[0].title).toBe("Café");
});

test("an empty rule is no rule", () => {
  expect(listed(feedOf(event("Once", "20270323T100000Z", "RRULE:")))).toEqual(["Tue 23 Mar, 10:00 to 10:30: Once"]);
});

test("an entry keeps its key when its words change, and not when it moves", () => {
  const keyOf = (title, start) => read(feedOf(event(title, start).replace(/UID:.*/, "UID:1"))).entries[0].key;
  expect(keyOf("One", "20270323T100000Z")).toBe(keyOf("Two", "20270323T100000Z"));
  expect(keyOf("One", "20270323T100000Z")).not.toBe(keyOf("One", "20270323T110000Z"));
});

test.each([
  [event("Bad", "20270230T100000Z"), /its DTSTART is no date such as/],
  [event("Bad", "20270323T100000"), /no time zone, so give the calendar one/],
  [event("Bad", "20270323T100000").replace("DTSTART", "DTSTART;TZID=Mars Time"), /Mars Time, is neither well known/],
  [event("Bad", "20270323T100000Z", "RRULE:FREQ=FORTNIGHTLY"), /frequency "FORTNIGHTLY"/],
  [event("Bad", "20270323T100000Z", "RRULE:FREQ=SECONDLY"), /repeats too often/],
  [event("Bad", "20270323T100000Z", "RRULE:FREQ=MINUTELY;INTERVAL=5"), /repeats too often/],
  [event("Bad", "20270323T100000Z").replace("\r\nEND:VEVENT", ""), /did not end/],
  [event("Bad", "").replace("DTSTART:", "X:"), /no DTSTART/],
])("a broken event is left out with its cause, and spoils no other: %#", (broken, cause) => {
  const [good, ...rest] = listed(feedOf(broken, event("Good", "20270324T100000Z")));
  expect([good, rest]).toEqual(["Wed 24 Mar, 10:00 to 10:30: Good", [expect.stringMatching(cause)]]);
  expect(rest[0]).toMatch(/^“Bad”: /);
});

test.each([
  ["<!DOCTYPE html><title>Sign in</title>", "a web page"],
  ["", "no calendar"],
  [Buffer.from(feedOf(), "utf16le"), "is UTF-8"],
  [sample("google").subarray(0, 1500), "cut short"],
])("a broken feed is refused with its cause: %#", (body, cause) => {
  expect(() => read(body)).toThrow(cause);
});

test("a download names its fault and never its address, and keeps its password to its own host", async () => {
  const asked = [];
  const other = await listen((request, response) => response.end(String(asked.push(request.url))));
  const { url } = await listen(({ url: path, headers }, response) => {
    const redirect = (location) => response.writeHead(302, { location }).end();
    if (path === "/moved") return redirect("/login");
    if (path === "/login") return response.end(atob(headers.authorization.slice(6)));
    if (path === "/loop") return redirect("/loop");
    if (path === "/plain") return redirect(other.url);
    if (path === "/inward") return redirect(`https://localhost:${other.port}`);
    if (path === "/stated") return response.writeHead(200, { "content-length": 25_000_001 }).write("B");
    if (path === "/large") return response.write(Buffer.alloc(25_000_001), () => response.end());
    response.writeHead(Number(path.slice(1))).end();
  });
  expect(String(await download(`${url.replace("//", "//ada:p%40ss@")}/moved`))).toBe("ada:p@ss");
  for (const [path, cause] of Object.entries({
    401: "wants a password",
    404: "may have been reset",
    503: "the status 503",
    loop: "redirects over 5 times",
    plain: "with no https",
    inward: "private address",
    stated: "over 25 MB",
    large: "over 25 MB",
  })) {
    const { message } = await download(`${url}/${path}`).catch((error) => error);
    expect([message, message.includes(`/${path}`)]).toEqual([expect.stringContaining(cause), false]);
  }
  expect(asked).toEqual([]);
});
