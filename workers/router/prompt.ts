import { audienceOf } from "../../core/audience/audience.ts";
import type { InboxItem } from "../../core/events/inbox.ts";
import { exposureOfEvents } from "../../core/events/writers.ts";
import type { Step } from "../../core/journals/step.ts";
import type { Image } from "../../core/models/model.ts";
import { template } from "../../core/templates.ts";
import { paragraphs } from "../../core/text.ts";
import { showTime } from "../../core/time.ts";
import { quoteConversation } from "../agent/conversation.ts";
import { describeThread, describeVoice, quoteEvent, shareOf } from "../agent/quote.ts";
import { describeRepositories } from "../agent/repositories.ts";
import { usableRoles } from "../feature/kind.ts";
import type { RouterContext } from "../feature/router-tool.ts";
import { sessionCards } from "./sessions.ts";

const systemPrompt = template<"roles" | "voice">("workers/router/prompt.md");

/** Stable text first and the Events to handle last, so that a provider's prompt cache hits. */
export async function firstSteps(context: RouterContext, images: Image[]): Promise<Step[]> {
  const { services, thread, items, journal } = context;
  const { store, models } = services;
  const events = items.map(({ event }) => event);
  await models.learn("fast");
  const { contextTokens } = models.limits("fast");
  // A paste comes in many parts.
  const share = Math.min(contextTokens, 16_000, shareOf(events, Math.min(contextTokens, 48_000)));
  // In a small window, what was said earlier gives way to what is to be handled.
  const toHandle = events.reduce((sum, { text }) => sum + Math.min(text.length, share), 0);
  const maxLength = Math.floor(Math.min(contextTokens, 16_000, contextTokens * 1.3 - toHandle));
  const [repositories, earlier, cards, asked, sections] = await Promise.all([
    describeRepositories(services, thread, audienceOf(thread.place, context.authority.trust)),
    quoteConversation(context, maxLength, events),
    sessionCards(context),
    exposureOfEvents(store.db, events),
    Promise.all(services.features.map(async ({ tellRouter }) => tellRouter?.(context, events))),
  ]);
  journal.expose(asked);

  const roles = usableRoles(services, thread);
  const system = systemPrompt({
    roles: roles.map(({ name, description }) => `- ${name}: ${description}`).join("\n"),
    voice: describeVoice(services, thread),
  });
  const input = paragraphs(
    describeThread(thread),
    repositories,
    ...sections,
    earlier,
    cards.length > 0 && `## Sessions\nAsked how one is going, answer from its card.\n${cards.join("\n")}`,
    `## To handle\nIt is now ${showTime(new Date())}.`,
    ...items.map((item) => paragraphs(preface(item), quoteEvent(item.event, share))),
  );
  return [
    { kind: "system", text: system },
    { kind: "input", text: input, images: images.length > 0 ? images : undefined },
  ];
}

function preface({ kind, note }: InboxItem): string | undefined {
  if (kind === "handed_back") return `A Session handed this back unanswered: ${note}`;
  if (kind === "candidate" && note)
    return `Nobody has asked you about this. Stay silent unless this guidance from your admins calls for more: ${note}`;
  if (kind === "candidate")
    return "This does not mention you. Stay silent unless it is meant for you and wants a reply or an action.";
}
