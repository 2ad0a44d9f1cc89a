import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import { changesOf } from "../../../../core/effects/done.ts";
import type { Edit, Reviewers } from "../../../../core/effects/effect.ts";
import { inTurn } from "./in-turn.ts";
import { item, pull } from "./payloads.ts";
import type { Sending } from "./posts.ts";
import { rewritten } from "./send-description.ts";
import { change } from "./send-items.ts";

const READY =
  "mutation ($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }";
const DRAFT = "mutation ($id: ID!) { convertPullRequestToDraft(input: { pullRequestId: $id }) { clientMutationId } }";

/** Reviewers come last, so that they are called to the pull request as it is meant to be. */
export function editWrites(sending: Sending, { title, text, milestone, base, draft, ask, withdraw }: Edit): Write[] {
  const { client, thread } = sending;
  const pullPath = `/pulls/${thread.number}`;
  const schema = z.unknown();

  function part(edit: Edit, make: Parameters<typeof change>[1]) {
    const what = changesOf(edit).join("; ");
    return what ? [{ what, write: change(sending, make) }] : [];
  }
  const request = (method: string, reviewers: Reviewers | undefined, signal: AbortSignal) =>
    client.write(method, `${pullPath}/requested_reviewers`, {
      parameters: { reviewers: reviewers?.people, team_reviewers: reviewers?.teams },
      schema,
      signal,
    });

  return inTurn([
    ...part({ title, text, milestone }, async (path, signal) => {
      const body = text === undefined ? undefined : rewritten((await client.get(path, item)).body, text);
      await client.write("PATCH", path, {
        parameters: { title, body, milestone: milestone && milestone.number },
        schema,
        signal,
      });
    }),
    ...part({ base }, (_, signal) => client.write("PATCH", pullPath, { parameters: { base }, schema, signal })),
    ...part({ draft }, async (_, signal) => {
      const now = await client.get(pullPath, pull);
      if (now.draft !== draft) await client.mutate(draft ? DRAFT : READY, { id: now.node_id }, schema, signal);
    }),
    ...part({ withdraw }, (_, signal) => request("DELETE", withdraw, signal)),
    ...part({ ask }, (_, signal) => request("POST", ask, signal)),
  ]);
}
