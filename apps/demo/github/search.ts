import { z } from "zod";
import type { GitHub } from "./github.ts";

const asked = z.object({ variables: z.object({ q: z.string().default(""), ids: z.string().array().default([]) }) });

const none = { totalCount: 0 };

/** Answers both of the GraphQL queries of a search: the one that finds, and the one that reads what was found. */
export function search({ items, repository }: GitHub, body: unknown) {
  const { q, ids } = asked.parse(body).variables;
  const nodes = items.map((item) => ({
    ...item,
    id: item.html_url,
    node_id: item.html_url,
    createdAt: item.created_at,
    updatedAt: item.updated_at,
    closed: item.state === "closed",
    comments: none,
    reactions: none,
    repository: { databaseId: repository.id },
  }));
  const words = q.toLowerCase().match(/(?<= ")[^"]+/g) ?? [];
  const found = nodes
    .filter(({ head }) => q.startsWith(head ? "is:pr" : "is:issue"))
    .filter(({ closed }) => !q.includes(closed ? " is:open" : " is:closed"))
    .filter(({ title, body }) => words.every((word) => `${title} ${body}`.toLowerCase().includes(word)));
  const pageInfo = { hasNextPage: false, endCursor: null };
  return {
    search: { issueCount: found.length, discussionCount: 0, pageInfo, nodes: found },
    nodes: nodes.filter(({ id }) => ids.includes(id)),
  };
}
