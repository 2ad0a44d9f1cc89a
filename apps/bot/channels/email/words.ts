// Mail has no mark for where its author's words end. These are the habits of the common clients.

/** `own` may hold quoted lines, where its author answers between them. */
export type Words = { own: string; history: string; isForward: boolean };

/** A line of a copied mail's head, in any language. Gmail's plain text marks bold with stars. */
const HEADER = /^\s*\*?\p{L}[\p{L}\p{M} -]{0,23}[:：](?!\/)/u;
const FROM = /^\s*\*?(?:From|Von|De|Da|Van|Från|Fra|Od|От|差出人|发件人|보낸 사람)\s?[:：]/i;
const SENT =
  /^\s*\*?(?:Sent|Date|Gesendet|Datum|Envoyé|Enviado(?: el)?|Fecha|Data|Inviato|Verzonden|Skickat|Sendt|Wysłano|Отправлено|Дата|送信日時|发送时间|보낸 날짜)\s?[:：]/i;
/** As a client writes one after a name. A form has them bare. */
const PARTY = /[<[(][^\s@]{1,80}@[^\s@]+[>\])]/;
const DAY = /\d[./]\d+[./]\d/;
const MOMENT = /(?:19|20)\d\d.*\d[:.]\d\d/;
const RULE = /^\s*(?:[-_]{5,}|-{2,}[^-].{0,60}-{2,})$/;
/** Yahoo's plain text has the rule and all the headers on one line. */
const RUN_ON = /^\s*-{5} [^-]{1,60} -{5} [^:]{1,24}:[^@]{1,200}@/;
const FORWARD =
  /^(?:> )?(?:-{2,} ?(?:Forwarded|Weitergeleitete|Message transféré|Mensaje reenviado)|Begin forwarded message:|Anfang der weitergeleiteten|Début du message (?:réexpédié|transféré))/i;
/** "On 3 May 2026, at 09:12, Ada <ada@acme.example> wrote:", in any language. */
const ATTRIBUTION = /^(?=.*[:：]$)(?:.*\d[:./]\d\d|.*\d{4}.*@|.*(?:wrote|schrieb|a écrit ?|escribió):$)/;
const DEVICE =
  /^(?:Sent from (?:my|Outlook|Mail)|Get Outlook for|Von meinem .* gesendet|Envoyé de mon|Enviado desde mi)/i;
const SIGN_OFF =
  /^(?:(?:many )?thanks|thank you|cheers|best(?: wishes)?|(?:best |kind |warm )?regards|sincerely|(?:viele|beste) grüße|mit freundlichen grüßen|cordialement|saludos)[,!.]?$/i;
const GREETING =
  /^(?:(?:hi|hello|hey|dear|hallo|bonjour|hola)\b[ ,]*)?@?heddle\b(?!['’@.]\w)[\s,:!]*|^(?:hi|hello|hey)[,!]\s+/i;

const MAX_SIGNATURE_LINES = 12;
const MAX_HEAD_LINES = 8;

const isQuoted = (line = "") => line.startsWith(">");
const unquoted = (line: string) => line.replace(/^> ?/, "");
const joined = (lines: string[]) =>
  lines
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+/, "")
    .trimEnd();
/** No habit takes a longer line, and no pattern then takes long. */
const is = (pattern: RegExp, line = "") => line.length <= 300 && pattern.test(line);
const beginsForward = (line: string) => is(FORWARD, line) || RUN_ON.test(line);

export function splitWords(text: string, senderName = "", subject = ""): Words {
  const lines = text
    .replaceAll("\u00a0", " ")
    .replaceAll("\ufeff", "")
    .split(/\r?\n/)
    .map((line) => line.trimEnd());
  const copied = copyStart(lines);
  const above = withoutSignature(lines.slice(0, copied));
  const quoted = quoteStart(above);
  const history = [...above.slice(quoted).map(unquoted), ...lines.slice(copied)];
  // In Markdown, a line straight after a quoted one is quoted too.
  const own = withoutSignOff(above.slice(0, quoted), senderName).flatMap((line, index, all) =>
    line && !isQuoted(line) && isQuoted(all[index - 1]) ? ["", line] : line,
  );
  return { own: joined(own), history: joined(history), isForward: isAnotherMail(history, subject) };
}

/** Outlook heads a forward, or a mail that is pasted in, just as it heads the mail that is answered. */
function isAnotherMail(history: string[], subject: string): boolean {
  const opening = history.filter(Boolean).slice(0, MAX_HEAD_LINES + 1);
  if (opening.slice(0, 2).some(beginsForward)) return true;
  const head = (headAt(opening, 0) ?? headAt(opening, 1))?.join("\n");
  return head !== undefined && !/\bheddle\b/i.test(head) && !(subject && head.includes(subject));
}

/** The headers of a copied mail, if they begin at this line. In an unknown language, an address and a time tell them. */
function headAt(lines: string[], at: number): string[] | undefined {
  if (!HEADER.test(lines[at] ?? "")) return;
  const near = lines.slice(at, at + MAX_HEAD_LINES);
  if (is(FROM, near[0]) && near.slice(1, 5).some((line) => is(SENT, line))) return near;
  const end = near.findIndex((line) => !HEADER.test(line));
  const head = near.slice(0, end < 0 ? undefined : end);
  const has = (pattern: RegExp) => head.some((line) => pattern.test(line.slice(0, 300)));
  // A line that ends in its colon only introduces them.
  if (head.length >= 4 && !/[:：]$/.test(head[0] ?? "") && has(PARTY) && has(MOMENT)) return head;
}

/** Outlook's history, and a forward, are not quoted. They begin with a few headers, or on a Mac are indented. */
function copyStart(lines: string[]): number {
  const margin = lines.findLastIndex((line) => line && !line.startsWith("    "));
  const isIndented =
    lines.slice(margin + 1).some(Boolean) && [ATTRIBUTION, PARTY, DAY].every((each) => is(each, lines[margin]));
  const start = lines.findIndex(
    (line, at) => beginsForward(line) || headAt(lines, at) || (isIndented && at === margin),
  );
  if (start < 0) return lines.length;
  const before = lines.slice(0, start).findLastIndex(Boolean);
  return is(RULE, lines[before]) ? before : start;
}

/** Gmail puts it under the history, and the others above. */
function withoutSignature(lines: string[]): string[] {
  const start = lines.findLastIndex((line) => line === "--");
  if (start < 0) return lines;
  const rest = lines.slice(start + 1);
  const end = quoteStart(rest);
  // Someone who parts their own paragraphs with two hyphens has more to say.
  if (rest.slice(0, end).filter(Boolean).length > 2 * MAX_SIGNATURE_LINES) return lines;
  return [...lines.slice(0, start), ...rest.slice(end)];
}

/** The quoted lines at the end, where a line before or in them says whose they are. */
function quoteStart(lines: string[]): number {
  const last = lines.findLastIndex((line) => line && !isQuoted(line));
  const quote = lines
    .slice(last + 1)
    .map(unquoted)
    .filter((line) => /[^> ]/.test(line));
  if (quote.length === 0) return lines.length;
  if (is(ATTRIBUTION, quote[0])) return last + 1;
  // Plain text wraps that line.
  const isWrapped = is(/^(?:On|Am|Le|El) .*\d.*[^:]$/, lines[last - 1]);
  if (isWrapped && is(ATTRIBUTION, `${lines[last - 1]} ${lines[last]}`)) return last - 1;
  if (is(ATTRIBUTION, lines[last])) return last;
  return headAt(quote, 0) || headAt(quote, 1) ? last + 1 : lines.length;
}

/** A signature with no mark: a phone's line, or a farewell above its sender's name. */
function withoutSignOff(lines: string[], senderName: string): string[] {
  const names = senderName.toLowerCase().split(/[\s,]+/);
  const filled = lines.flatMap((line, at) => (line ? { line: line.trim(), at } : [])).slice(-MAX_SIGNATURE_LINES);
  const isName = (line = "") =>
    line !== "" &&
    line
      .toLowerCase()
      .split(/[\s,]+/)
      .every((word) => names.includes(word));
  // A name in a list, or after a colon, is part of the request.
  const standsApart = (at: number, index: number) => !lines[at - 1] && !filled[index - 1]?.line.endsWith(":");
  const first = filled.findIndex(
    ({ line, at }, index) =>
      (is(DEVICE, line) && index === filled.length - 1) ||
      (at > 0 && ((isName(line) && standsApart(at, index)) || (is(SIGN_OFF, line) && isName(filled[index + 1]?.line)))),
  );
  const hasMore = filled.slice(first).some(({ line }) => /^P\.?S\b|\?$/i.test(line));
  return first < 0 || hasMore ? lines : lines.slice(0, filled[first]?.at);
}

/** What a command is read from: no greeting, and none of the lines that are answered. */
export function askIn(own: string, address: string): string {
  const said = joined(own.split("\n").filter((line) => !isQuoted(line) && !is(ATTRIBUTION, line)));
  return (said.toLowerCase().startsWith(address) ? said.slice(address.length) : said.replace(GREETING, "")).trim();
}
