import { allows } from "./permissions.ts";

/**
 * A part of the fake's GraphQL, listed in graphql.ts.
 *
 * `resolvers` go by type or interface and then by field, and take `(source, args, call)`. A field with none is read
 * from its source, by its own name or in snake case. Sources are the fake's own objects: a FakeRepo, a FakeItem, a Post,
 * a user. Any other has a `__typename`, or is known to `typeOf`. `nodes` lists those that an id can name, each by its
 * `node_id`.
 */
export type Graph = {
  resolvers: Record<string, Record<string, (source, args, call) => unknown>>;
  nodes?: (call) => { node_id: string }[];
  typeOf?: (source) => string | undefined | false;
};

/** Thrown by a resolver, it is told inside a 200. */
export class GraphRefusal extends Error {
  constructor(
    readonly type: "NOT_FOUND" | "FORBIDDEN" | "UNPROCESSABLE" | "RATE_LIMITED",
    message: string,
  ) {
    super(message);
  }
}

export function refuseGraph(...why: ConstructorParameters<typeof GraphRefusal>): never {
  throw new GraphRefusal(...why);
}

export const nodeOf = (call, id: string) =>
  call.nodes().find(({ node_id }) => node_id === id) ??
  refuseGraph("NOT_FOUND", `Could not resolve to a node with the global id of '${id}'`);

export function need({ grant }, permission: string, level = "read") {
  if (!allows(grant.permissions, permission, level)) refuseGraph("FORBIDDEN", "Resource not accessible by integration");
}

/** A page of `rows`. As on GitHub, its size must be given, and is at most 100. */
export function connection(rows: unknown[], { first, last, after, before }) {
  const from = after ? Number(atob(after).slice(7)) : 0;
  const to = before ? Number(atob(before).slice(7)) - 1 : rows.length;
  const [start, end] = first ? [from, Math.min(to, from + first)] : [Math.max(from, to - last), to];
  const cursor = (index: number) => btoa(`cursor:${index + 1}`);
  const slice = () => {
    if (!((first ?? last) <= 100)) throw new Error("A connection needs `first` or `last`, of at most 100");
    return rows.slice(start, end);
  };
  return {
    totalCount: rows.length,
    nodes: slice,
    edges: () => slice().map((node, index) => ({ node, cursor: cursor(start + index) })),
    pageInfo: {
      hasNextPage: end < rows.length,
      hasPreviousPage: start > 0,
      startCursor: end > start ? cursor(start) : null,
      endCursor: end > start ? cursor(end - 1) : null,
    },
  };
}
