import { query } from "../../../workers/feature/operation.ts";

export const pause = {
  /** What keeps Heddle silent everywhere, of which every page warns. */
  get: query({ needs: "viewer" }, async ({ services: { store, live } }) => ({
    isPaused: (await store.db.pause.count()) > 0,
    isShadow: live.policy.shadow,
  })),
};
