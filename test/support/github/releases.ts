import { connection, type Graph } from "./graph.ts";
import { now } from "./item.ts";
import { type Call, NOT_FOUND, page, type Route } from "./read-routes.ts";

const onRelease =
  (act): Route[1] =>
  (call, id) => {
    const release = call.repo.releases.find((each) => `${each.id}` === id);
    return release ? act(call, release) : NOT_FOUND;
  };

/** As on GitHub, a tag may have many drafts, and one that is changed without its tag loses it. */
export const releaseRoutes: Route[] = [
  [/^GET \/releases$/, (call) => page(call, call.repo.releases.toReversed())],
  [
    /^POST \/releases$/,
    ({ repo, github, body }: Call) => ({ status: 201, body: repo.addRelease(body, github.bot.login) }),
  ],
  [
    /^PATCH \/releases\/(\d+)$/,
    onRelease(({ repo, body }, release) => {
      Object.assign(release, { tag_name: "untagged-1" }, body);
      if (body.draft !== false) return { body: release };
      const tag = `refs/tags/${release.tag_name}`;
      if (!repo.git.resolve(tag)) repo.git.run("update-ref", tag, release.target_commitish);
      const html_url = `${repo.url}/releases/tag/${release.tag_name}`;
      return { body: Object.assign(release, { html_url, published_at: now() }) };
    }),
  ],
  [
    /^DELETE \/releases\/(\d+)$/,
    onRelease(({ repo }, release) => {
      repo.releases.splice(repo.releases.indexOf(release), 1);
      return { status: 204 };
    }),
  ],
];

/** Tags, and the pull request whose head each commit is. */
export const releaseGraph: Graph = {
  resolvers: {
    Repository: {
      refs({ git }, args) {
        const names = git.run("tag", "--sort=-version:refname").split("\n").filter(Boolean);
        return connection(
          names.map((name) => ({ name })),
          args,
        );
      },
      object: ({ items }, { oid }) => ({
        __typename: "Commit",
        associatedPullRequests: (args) =>
          connection(
            items.filter(({ head }) => head?.sha === oid),
            args,
          ),
      }),
    },
  },
};
