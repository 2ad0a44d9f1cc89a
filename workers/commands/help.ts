import { codeSpan, paragraphs } from "../../core/text.ts";
import { isChat } from "../../core/threads/threads.ts";
import { type Command, commandsOf, mention } from "../feature/command.ts";

const INTRODUCTIONS = {
  repository:
    "Mention me with a question or a task, such as {why is this test failing?} While I work, write here to steer me.",
  chat: "Ask me a question or give me a task. Outside a DM, start with `@`. Reply to my message to steer that task.",
};

export const help: Command = {
  help: { repository: "{help}: this list" },
  run(admitted) {
    const where = isChat(admitted.thread) ? "chat" : "repository";
    const name = mention(admitted);
    const lines = commandsOf(admitted.services.features).flatMap(
      ([, { help: line }]) => (typeof line === "object" ? line[where] : line) ?? [],
    );
    return paragraphs(INTRODUCTIONS[where], lines.map((line) => `- ${line}`).join("\n"))
      .replace("`@`", () => codeSpan(name))
      .replace(/\{(.+?)\}/g, (_, words: string) => codeSpan(where === "chat" ? words : `${name} ${words}`));
  },
};
