import { z } from "zod";
import type { Forge } from "../../../../core/forge/forge.ts";
import type { ChangedFile } from "../../../../core/forge/repository.ts";
import type { Api } from "./api.ts";
import type { App } from "./app.ts";
import { createChecks } from "./checks.ts";
import { createChoices } from "./choices.ts";
import { ignoring } from "./errors.ts";
import { describeAll } from "./installations.ts";
import { readItem, readRemarks, toItem } from "./items.ts";
import * as payloads from "./payloads.ts";
import { createReleases } from "./releases.ts";
import { reviewThreads } from "./review-threads.ts";
import { findItems } from "./search.ts";
import { placeOf } from "./threads.ts";
import { createVerdicts } from "./verdicts.ts";

const STATUSES: Record<string, ChangedFile["status"]> = {
  added: "added",
  copied: "added",
  removed: "removed",
  renamed: "renamed",
};

const label = z.object({ name: z.string(), description: payloads.text });
const changedFile = z
  .object({
    filename: z.string(),
    previous_filename: payloads.text,
    status: z.string(),
    patch: payloads.text,
    changes: z.number().default(0),
  })
  .transform((file) => ({
    path: file.filename,
    previousPath: file.previous_filename || undefined,
    status: STATUSES[file.status] ?? "modified",
    patch: file.patch || undefined,
    isTooLarge: (!file.patch && file.changes > 0) || undefined,
  }));

type Given = Pick<Forge, "canRead" | "repository"> & { slug: () => Promise<string> };

export function createForge(app: Pick<App, "installationOf">, api: Api, { slug, ...given }: Given): Forge {
  return {
    ...given,
    ...createChecks(api),
    ...createVerdicts(api, slug),
    ...createChoices(api),
    ...createReleases(api, slug),
    labels: (place) => api.of(place).list("/labels", label.array()),
    async describe(name) {
      const installation = payloads.fullName.safeParse(name).success && (await app.installationOf(name));
      if (!installation) return undefined;
      const found = await api.at({ name, installation }).get("", payloads.repository).catch(ignoring("not_found"));
      return found && placeOf(found, installation);
    },
    describeAll: (places) => describeAll(api, places),
    findItems: async (places, query) => findItems(api, await slug(), places, query),
    item: async (place, number) => readItem(api.of(place), await slug(), place, number),
    remarks: async (place, number) => readRemarks(api.of(place), await slug(), number),
    async pull(place, number) {
      const pull = await api.of(place).get(`/pulls/${number}`, payloads.pull);
      const { base, head } = pull;
      return {
        ...toItem(await slug(), place, pull),
        draft: pull.draft,
        base: { ref: base.ref, sha: base.sha },
        head: { ref: head.ref, sha: head.sha, isFork: head.repo?.id !== base.repo?.id },
        fileCount: pull.changed_files,
      };
    },
    changedFiles: (place, number) => api.of(place).list(`/pulls/${number}/files`, changedFile.array()),
    reviewThreads: async (place, pull) => reviewThreads(api.of(place), await slug(), pull),
  };
}
