import type { Write } from "../../../../core/channels/channel.ts";
import type { EffectContent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { mark, markerOf } from "./marker.ts";
import { posted, remove, type Sending, sentIn } from "./posts.ts";
import { listReleases } from "./releases.ts";
import { renderOne } from "./render.ts";

/** Makes the draft of a tag, or writes to the one that it has. A change leaves `draft` out, and so can publish nothing. */
export function releaseWrite({ client, effect }: Sending, content: EffectContent & { kind: "release" }): Write {
  const { tag, title, branch, isPrerelease } = content;
  const marker = markerOf(effect.id, 0);
  // A draft that is changed without its tag loses it.
  const fields = { tag_name: tag, name: title, body: mark(marker, renderOne(content.text)), prerelease: isPrerelease };
  const copies = async () => (await listReleases(client)).filter(({ body }) => body.startsWith(marker));
  return {
    recovery: "look_up",
    async send(signal) {
      const same = (await listReleases(client)).filter(({ tag_name }) => tag_name === tag);
      if (same.some(({ draft }) => !draft))
        throw new OutsideError("invalid", `${tag} is published, and Heddle changes only drafts`);
      const [draft] = same;
      const [method, path, own] = draft
        ? ["PATCH", `/releases/${draft.id}`, { target_commitish: branch ?? draft.target_commitish }]
        : ["POST", "/releases", { target_commitish: branch, draft: true, name: title ?? tag }];
      const parameters = { ...fields, ...own };
      return sentIn("releases", await client.write(method, path, { parameters, schema: posted, signal }));
    },
    async find() {
      const [found] = await copies();
      return found && sentIn("releases", found);
    },
    // A successor may have written to this very draft, so it goes only if there is another.
    async retract(sent) {
      const all = await copies();
      if (all.length > 1 && all.some(({ id, draft }) => draft && `releases/${id}` === sent.id))
        await remove(client, sent.id);
    },
  };
}

export function publishWrite({ client }: Sending, { tag, sha }: EffectContent & { kind: "publish" }): Write {
  return {
    recovery: "repeat",
    async send(signal) {
      const same = (await listReleases(client)).filter(({ tag_name }) => tag_name === tag);
      const found = same.find(({ draft }) => !draft) ?? same[0];
      if (!found) throw new OutsideError("invalid", `The draft of ${tag} has been deleted`);
      if (!found.draft) return { id: `releases/${found.id}`, url: found.html_url };
      const call = { parameters: { tag_name: tag, target_commitish: sha, draft: false }, schema: posted, signal };
      return sentIn("releases", await client.write("PATCH", `/releases/${found.id}`, call));
    },
  };
}
