/** `repo` is absent from a bare `#42`, and `host` from all but a link. */
export type PullReference = { repo?: string; number: number; host?: string };

const SHORT = /^(?<repo>[\w.-]+\/[\w.-]+)? ?#(?<number>[1-9]\d{0,8})$/;
const LINK =
  /^https?:\/\/(?:www\.)?(?<host>[\w.:-]+)\/(?<repo>[\w.-]+\/[\w.-]+)\/pull\/(?<number>[1-9]\d{0,8})(?:[/?#]\S*)?$/i;

/** Reads `acme/api#42`, `#42` or a pull request's link, in whichever Markdown a chat has wrapped it. */
export function parsePullReference(words: string): PullReference | undefined {
  const bare = words
    .trim()
    .replace(/[.!?]$/, "")
    .replace(/^\[[^\]]*\]\((\S+)\)$/, "$1")
    .replace(/[\\`<>]/g, "");
  const { repo, number, host } = (SHORT.exec(bare) ?? LINK.exec(bare))?.groups ?? {};
  return number ? { repo, number: Number(number), host: host?.toLowerCase() } : undefined;
}
