import type { Write } from "../../../../core/channels/channel.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { hashOf } from "../../../../core/hash.ts";
import { splitChecked } from "../../../../core/links/pieces.ts";
import { atOnce } from "../../../../core/pausable.ts";
import { paragraphs } from "../../../../core/text.ts";
import { unmark, withoutForgedMarker } from "./marker.ts";
import { item } from "./payloads.ts";
import type { Sending } from "./posts.ts";
import { withoutTeamMentions } from "./team-mentions.ts";

/** GitHub takes 65,536 characters. The rest is room for the marks, a heading and a notice. */
const MAX_LENGTH = 65_300;
const MIN_ROOM = 200;
const SECTION = /<!-- description:([\da-f]{12}) -->((?:(?!<!-- description:).)*?)<!-- \/description -->/gs;
/** A section, or the record of the commands that ran. */
const OWN_PART =
  /<!-- (?:description:[\da-f]{12}|record) -->(?:(?!\n<!-- (?:description:|record)).)*?\n<!-- \/(?:description|record) -->/gs;
const SECTION_MARK = /<!--(?= \/?(?:description|record))/g;
/** With these words, a merge would close the issue. */
const CLOSING =
  /\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?=(?:[\w.-]+\/[\w.-]+)?#\d|GH-\d|https?:\S+\/issues\/\d)/gi;

/** GitHub's editor saves every line break as CRLF. */
const sealOf = (inner: string) => hashOf(inner.replaceAll("\r", "")).slice(0, 12);

/** Replaces Heddle's own section only while nobody has edited it. Every other word stays. */
function withSection(body: string, description: string): string {
  const own = [...body.matchAll(SECTION)].findLast(([, seal, inner = ""]) => seal === sealOf(inner));
  const before = own ? body.slice(0, own.index) : body && `${body}\n\n`;
  const after = own ? body.slice(own.index + own[0].length) : "";
  const room = MAX_LENGTH - before.length - after.length;
  if (room < MIN_ROOM) throw new OutsideError("invalid", "The pull request's description has no room left");

  const text = withoutTeamMentions(description).replace(SECTION_MARK, "&lt;!--").replace(CLOSING, "$1 issue ");
  const [first = "", ...rest] = atOnce(splitChecked(text, (part) => part.length <= room));
  const inner = `\n\n### Description by Heddle\n\n${first}${rest.length > 0 ? "\n\n_Shortened to fit._" : ""}\n\n`;
  return `${before}<!-- description:${sealOf(inner)} -->${inner}<!-- /description -->${after}`;
}

/** A body with `text` in place of all but Heddle's marker and its own parts. Each goes where `text` has a copy, or last. */
export function rewritten(body: string, text: string): string {
  const marker = body.slice(0, body.length - unmark(body).text.length);
  const own = body.match(OWN_PART) ?? [];
  const pieces = withoutForgedMarker(withoutTeamMentions(text)).split(OWN_PART);
  const woven = pieces.flatMap((piece, at) => [piece.replace(SECTION_MARK, "&lt;!--").trim(), own[at]]);
  const whole = marker + paragraphs(...woven, ...own.slice(pieces.length));
  if (whole.length <= MAX_LENGTH) return whole;
  throw new OutsideError("invalid", `The description is ${whole.length - MAX_LENGTH} characters too long for GitHub`);
}

/** The body is read at the last moment, so only an edit between these two requests could be lost. */
export function descriptionWrite({ client, thread }: Sending, description: string): Write {
  const id = `pulls/${thread.number}`;
  return {
    recovery: "repeat",
    async send(signal) {
      const { body, html_url: url } = await client.get(`/${id}`, item);
      await client.write("PATCH", `/${id}`, {
        parameters: { body: withSection(body, description) },
        schema: item,
        signal,
      });
      return { id, url };
    },
  };
}
