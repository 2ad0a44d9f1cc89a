import type { Step } from "../../../core/journals/step.ts";
import { type IsAllowed, inertMarkdown } from "../../../core/links/inert.ts";
import { noteRead, readInSteps } from "../../../core/links/read.ts";
import { isListed } from "../../../core/links/sites.ts";
import { atOnce } from "../../../core/pausable.ts";
import { linksSchema } from "../../../policies/links.ts";
import { type Change, wordsOf } from "../change.ts";
import type { Finding } from "../finding.ts";
import type { Review } from "../review.ts";

/** With no policy here, the listed sites are the default ones and the forge. */
export function withInertLinks(review: Review, { change }: { change: Change }, read: Step[], forgeUrl: string): Review {
  const sites = { own: [], shared: [...linksSchema.parse({}).well_known, forgeUrl] };
  const steps = [...noteRead(wordsOf(change)), ...read];
  const isAllowed: IsAllowed = (url) => isListed(url, sites) || atOnce(readInSteps(steps, [url.href])).length > 0;
  const inert = (text: string) => inertMarkdown(text, isAllowed);
  const inertFinding = <Each extends Finding>(each: Each): Each => {
    return { ...each, title: inert(each.title), body: inert(each.body), reason: each.reason && inert(each.reason) };
  };
  return {
    ...review,
    summary: inert(review.summary),
    words: review.words.map(inert),
    findings: review.findings.map(inertFinding),
    heldBack: review.heldBack.map(inertFinding),
    issues: review.issues?.map((each) => ({ ...each, note: each.note && inert(each.note) })),
  };
}
