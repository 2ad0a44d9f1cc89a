import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import type { EffectContent, Sent } from "../../../../core/effects/effect.ts";
import { withButtons } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Address } from "../../../../core/places/places.ts";
import { inTurn } from "./in-turn.ts";
import { mark, markerOf } from "./marker.ts";
import { id } from "./payloads.ts";
import { commentWrite, posted, remove, type Sending } from "./posts.ts";
import { renderer, renderFile, renderOne, renderParts } from "./render.ts";
import { resolveWrite } from "./review-threads.ts";
import { choiceWrite } from "./send-choice.ts";
import { descriptionWrite } from "./send-description.ts";
import { inDiscussion } from "./send-discussion.ts";
import { editWrites } from "./send-edit.ts";
import { assignWrite, issueWrites, labelWrite, lockWrite, stateWrite } from "./send-items.ts";
import { mergeWrite, pullWrite } from "./send-pull.ts";
import { publishWrite, releaseWrite } from "./send-release.ts";
import { dispatchWrite, rerunWrites } from "./send-rerun.ts";
import { reviewWrites } from "./send-review.ts";
import { checkWrite, fateWrite, summaryWrite } from "./send-status.ts";

export async function prepare(content: EffectContent, mention: string): Promise<void> {
  if (content.kind === "message") await renderer.prepare(withButtons(content.text, content.buttons ?? [], mention));
  else if (content.kind !== "file" && "text" in content && content.text) await renderer.prepare(content.text);
}

export function plan(sending: Sending, replaces?: Sent): Write[] {
  return writesOf(sending, replaces).map((write) => ({
    ...write,
    async send(signal) {
      sending.client.pace();
      return write.send(signal);
    },
  }));
}

function writesOf(sending: Sending, replaces?: Sent): Write[] {
  const { effect, thread } = sending;
  const { content } = effect;
  if (content.kind === "issue") return issueWrites(sending, content);
  if (content.kind === "pull") return [pullWrite(sending, content)];
  if (content.kind === "rerun") return rerunWrites(sending.client, content.reruns);
  if (content.kind === "release") return [releaseWrite(sending, content)];
  if (content.kind === "publish") return [publishWrite(sending, content)];
  if (content.kind === "dispatch") return [dispatchWrite(sending.client, content)];
  if (content.kind === "new_label" || content.kind === "new_milestone") return [choiceWrite(sending, content)];
  if (thread.kind === "discussion" && !["message", "file", "removal", "reaction"].includes(content.kind))
    return [refusal(`#${thread.number} is a discussion, in which Heddle can only comment`)];
  const posts = thread.kind === "discussion" ? inDiscussion : { comment: commentWrite, edit, removal, reaction };
  if (thread.number === null) return [refusal(`On GitHub this needs an issue or a pull request, not a ${thread.kind}`)];
  switch (content.kind) {
    case "label":
      return [labelWrite(sending, content)];
    case "assign":
      return [assignWrite(sending, content)];
    case "state":
      return [stateWrite(sending, content)];
    case "edit":
      return editWrites(sending, content);
    case "lock":
      return [lockWrite(sending, content)];
    case "resolve":
      return [resolveWrite(sending)];
    case "merge":
      return [mergeWrite(sending, content)];
    case "push":
      return [refusal("A push takes a checkpoint")];
    case "file":
      return renderFile(content.name, content.text).map((text, part) => posts.comment(sending, part, text));
    case "removal":
      return replaces ? [posts.removal(sending, replaces)] : [];
    case "reaction":
      return [posts.reaction(sending, content.message)];
    case "review":
    case "summary":
    case "check":
    case "fate":
    case "description":
      return thread.kind === "pull"
        ? pullWrites(sending, content, replaces)
        : [refusal(`Only a pull request takes a ${content.kind}`)];
    case "message": {
      const whole = withButtons(content.text, content.buttons ?? [], sending.identity.mention);
      if (replaces) return [posts.edit(sending, replaces, renderOne(whole))];
      const parts = effect.slot ? [renderOne(whole)] : renderParts(whole);
      const comments = parts.map((text, part) => posts.comment(sending, part, text));
      if (!content.resolves) return comments;
      const reply = comments.map((write) => ({ what: "the reply", write }));
      return inTurn([...reply, { what: "resolving the thread", write: resolveWrite(sending) }]);
    }
  }
}

type PullContent = Extract<EffectContent, { kind: "review" | "summary" | "check" | "fate" | "description" }>;

function pullWrites(sending: Sending, content: PullContent, replaces?: Sent): Write[] {
  switch (content.kind) {
    case "review":
      return reviewWrites(sending, content);
    case "summary":
      return [summaryWrite(sending, content, replaces)];
    case "check":
      return [checkWrite(sending, content, replaces)];
    case "fate":
      return [fateWrite(sending, content)];
    case "description":
      return [descriptionWrite(sending, content.text)];
  }
}

function refusal(reason: string): Write {
  return { recovery: "repeat", send: () => Promise.reject(new OutsideError("invalid", reason)) };
}

function reaction({ client }: Sending, message: Address): Write {
  const path = `${message.path}/reactions`;
  return {
    recovery: "repeat",
    async send(signal) {
      const call = { parameters: { content: "eyes" }, schema: z.object({ id }), signal };
      return { id: `${path}/${(await client.write("POST", `/${path}`, call)).id}` };
    },
  };
}

const removal = ({ client }: Sending, message: Sent): Write => ({
  recovery: "repeat",
  send: (signal) => remove(client, message.id, signal).then(() => message),
});

function edit({ client, effect }: Sending, replaces: Sent, text: string): Write {
  const parameters = { body: mark(markerOf(effect.id, 0), text) };
  return {
    recovery: "repeat",
    async send(signal) {
      await client.write("PATCH", `/${replaces.id}`, { parameters, schema: posted, signal });
      return replaces;
    },
  };
}
