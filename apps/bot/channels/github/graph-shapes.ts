import { z } from "zod";
import { item, user } from "./payloads.ts";

// GraphQL is asked for its fields under REST's names, so that one reader serves both.

export const ACTOR = "{ login type: __typename ... on User { id: databaseId } ... on Bot { id: databaseId } }";

export const WRITING = `node_id: id body html_url: url created_at: createdAt updated_at: updatedAt
  author_association: authorAssociation user: author ${ACTOR}`;

/** Of an issue, a pull request or a discussion. */
export const ITEM = `${WRITING} number title closed labels(first: 30) { nodes { name } }`;

/** GraphQL leaves the suffix off a bot's login. */
export const actor = user.transform((found) =>
  "type" in found && found.type === "Bot" ? { ...found, login: `${found.login}[bot]` } : found,
);

/** A connection's rows, less those that are withheld. */
export const nodes = <Row>(row: z.ZodType<Row>) =>
  z
    .object({ nodes: row.nullable().array() })
    .nullish()
    .transform((connection) => connection?.nodes.filter((each) => each !== null) ?? []);

export const graphItem = item.extend({
  user: actor,
  closed: z.boolean(),
  labels: nodes(z.object({ name: z.string() }).transform(({ name }) => name)),
});

export const withState = <Row extends { closed: boolean }>(row: Row) => ({
  ...row,
  state: row.closed ? "closed" : "open",
});

export const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
