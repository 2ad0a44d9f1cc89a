import { z } from "zod";
import { matchesName, oneOrMore, patternWithChannel } from "./patterns.ts";
import { conditionSchema } from "./rules.ts";
import type { Member } from "./spaces.ts";

const repository = z
  .string()
  .regex(/^(?:github:)?[\w.-]+\/[\w.-]+$/, "write a repository's full name, such as acme/api")
  .transform((name) => name.replace(/^github:/, ""));

const chat = z
  .strictObject({
    place: oneOrMore(patternWithChannel).describe(
      "The chat, such as `slack:#api`, `telegram:chat:-100123` or `discord:1100/1200`. A wildcard never matches a DM.",
    ),
    repositories: oneOrMore(repository)
      .optional()
      .describe(
        "The chat's repositories, as `owner/name`. The first is meant where none is named. This gives no right to read them.",
      ),
    help: z
      .boolean()
      .optional()
      .describe(
        "Whether it is a help forum. Each new post there is then a request, and strangers get read-only answers from what is public.",
      ),
    follow: oneOrMore(conditionSchema)
      .optional()
      .describe("Events to post in the chat. A condition with no `place` is about its `repositories`."),
    inbox: oneOrMore(patternWithChannel)
      .optional()
      .describe(
        "Shared inboxes, such as `email:support@acme.example`, whose news and drafted replies come to the chat.",
      ),
  })
  .superRefine(({ repositories, follow, inbox, help }, context) => {
    const complain = (message: string, ...path: (string | number)[]) =>
      context.addIssue({ code: "custom", path, message });
    if (!repositories && !follow && !inbox) complain("a chat needs `repositories`, `follow` or `inbox`");
    if (help && !repositories) complain("name the `repositories` to answer from", "help");
    for (const [index, { event, place }] of (follow ?? []).entries()) {
      if (!event) complain("name the `event` to follow", "follow", index);
      if (!place && !repositories) complain("name a `place`, or give the chat `repositories`", "follow", index);
    }
  });

export const chatsSchema = z.array(chat).max(500).describe("Each chat's own repositories, and the Events it follows.");

type Chats = z.infer<typeof chatsSchema>;

type Named = Pick<Member, "names" | "isDirect">;

/** A DM is named only by its exact id, never by a wildcard. */
export const namesChat = (patterns: string[], { names, isDirect }: Named): boolean =>
  matchesName(isDirect ? patterns.filter((pattern) => !pattern.includes("*")) : patterns, names);

export const givesHelp = (chats: Chats, named: Named): boolean =>
  chats.some(({ place, help }) => help && namesChat(place, named));

export const repositoriesOf = (chats: Chats, member: Member): string[] =>
  chats.find(({ place, repositories }) => repositories && namesChat(place, member))?.repositories ?? [];
