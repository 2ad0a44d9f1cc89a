import type { Facts } from "../../policies/admission.ts";
import { DocumentError } from "../../policies/document.ts";
import { parseRepoFile, REPO_FILE, type RepoFile } from "../../policies/repo-file.ts";
import type { Subject } from "../../policies/rules.ts";
import { alertAdmins } from "../alerts/alerts.ts";
import { json } from "../database/statements.ts";
import { OutsideError } from "../errors/outside-error.ts";
import { hashOf } from "../hash.ts";
import { getPlace, type Place } from "../places/places.ts";
import type { Services } from "../services.ts";
import { MINUTE_MS } from "../time.ts";
import { meetsAny } from "./matching.ts";

/** A push clears the stored copy's time, so this only bounds what a missed webhook can cost. */
const FRESH_MS = 5 * MINUTE_MS;

export const storedRepoFile = ({ repoFile }: Pick<Place, "repoFile">): RepoFile => (repoFile ?? {}) as RepoFile;

/** From the default branch only. While the file is wrong or out of reach, the last good one stays in force. */
export async function repoFileOf(services: Services, { id }: Pick<Place, "id">): Promise<RepoFile> {
  return freshRepoFile(services, await getPlace(services.store.db, id));
}

async function freshRepoFile(services: Services, place: Place): Promise<RepoFile> {
  const { store, channels } = services;
  const { id } = place;
  const forge = channels.get(place.channel)?.forge;
  let repoFile = storedRepoFile(place);
  if (!forge || Date.now() - Number(place.repoFileAt) < FRESH_MS) return repoFile;

  try {
    repoFile = parseRepoFile((await forge.repository(place).read("HEAD", REPO_FILE)) ?? "", services.toolNames);
  } catch (error) {
    if (!(error instanceof DocumentError || error instanceof OutsideError)) throw error;
    if (error instanceof OutsideError && error.isPassing) {
      if (place.repoFile) return repoFile;
      throw error;
    }
    await alertAdmins(services, {
      key: `repo-file:${id}:${hashOf(error.message)}`,
      title: `${REPO_FILE} of ${place.name} cannot be used`,
      evidence: error.message,
    });
  }
  await store.db.send`UPDATE "Place" SET "repoFile" = ${json(repoFile)}, "repoFileAt" = ${new Date()} WHERE id = ${id}`;
  return repoFile;
}

/**
 * Its conditions are tried once, here. What admission gets is one that any Event meets, or none.
 * The Place must have been read since the Event was stored.
 */
export async function repoFileFacts(services: Services, place: Place, subject: Subject): Promise<Facts["repoFile"]> {
  const { ignore, strangers } = await freshRepoFile(services, place);
  return { ignore: (await meetsAny(ignore, subject)) ? [{}] : undefined, strangers };
}
