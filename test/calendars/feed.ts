import { readSecret } from "../../core/config/secret.ts";
import { calendarOperations } from "../../features/calendars/operations.ts";
import { listen } from "../support/listen.ts";

export const KEY = "private-5f2c9a7e41b8d3c6a0e9";

/** The time this many minutes from now, as a feed writes it. */
export const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000).toISOString().replace(/[-:]|\.\d+/g, "");

export const event = (title, start, ...more) =>
  [
    "BEGIN:VEVENT",
    `UID:${title}`,
    `SUMMARY:${title}`,
    `DTSTART:${start}`,
    "DURATION:PT30M",
    ...more,
    "END:VEVENT",
  ].join("\r\n");

export const feedOf = (...events) => ["BEGIN:VCALENDAR", "VERSION:2.0", ...events, "END:VCALENDAR", ""].join("\r\n");

/** A calendar's service. Set `body` or `status` to change what it gives. */
export async function startFeed(...events) {
  const feed = { body: feedOf(...events), status: 200, address: "" };
  const { url } = await listen((_, response) => response.writeHead(feed.status).end(feed.body));
  feed.address = `${url}/ical/${KEY}/basic.ics`;
  return feed;
}

/** The console's operations, as an admin calls them. */
export function asAdmin({ services, env }) {
  const secret = readSecret({ home: env.HEDDLE_HOME });
  const caller = { actor: "github:ada", accounts: ["github:ada"], level: "admin", isAdmin: true };
  const entries = Object.entries(calendarOperations);
  return Object.fromEntries(
    entries.map(([name, run]) => [name, (input) => run({ services, env, secret, caller }, input)]),
  );
}
