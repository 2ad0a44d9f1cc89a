import { raiseAlert } from "../../core/alerts/alerts.ts";
import { within } from "../../core/services.ts";
import { clip } from "../../core/text.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { chatsOf, isSharedInbox, tell } from "./chats.ts";
import { draftReply, isSorted, noticeOf, sortMail } from "./tools.ts";

const LIMITS: Record<string, string> = {
  "stranger-limit": "limits.stranger_sessions_per_day",
  allowance: "limits.requests_per_stranger_per_day",
};

/** Sorts the mail of a shared inbox, tells a chat of what matters, and drafts replies for an Approval. */
export const inbox: Feature = {
  roles: "features/inbox/roles",
  tools: [sortMail, draftReply],
  kinds: {
    sorting: {
      takes: ({ tools }) => tools.includes(sortMail.name) || tools.includes(draftReply.name),
      brief: "Sort the mail that has just come.",
      isFinal: true,
      askIn: chatsOf,
      // A model that only writes has said what the mail is about.
      end(context, report) {
        if (report.do !== "answer") return report;
        return {
          ...report,
          async publish(tx) {
            if (isSorted(context)) return;
            const inside = { ...context, services: within(context.services, tx) };
            await tell(tx, context, await chatsOf(inside), await noticeOf(inside, clip(report.text, 1500)));
          },
        };
      },
    },
  },

  refuseRole: ({ tools }) =>
    tools.includes(sortMail.name) ? "That Role sorts a shared inbox, and only a rule starts it." : undefined,

  async onEvent({ services, tx, thread: { place } }, { rule }) {
    const limit = LIMITS[rule];
    if (!limit || !isSharedInbox(services, place)) return;
    const evidence = `It is still in the inbox. To have more sorted, raise \`${limit}\` in the policy.`;
    await raiseAlert(tx, services.log, {
      key: `inbox:${place.id}:${rule}`,
      title: `Mail to ${place.name} was not sorted`,
      evidence,
    });
  },
};
