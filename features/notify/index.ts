import type { Feature } from "../../workers/feature/feature.ts";
import { postTool } from "./post.ts";
import { notifyTool } from "./tool.ts";
import { waitOutcome, waitTool, wakeWaiting } from "./wait.ts";

export { checkRoomFor } from "./limit.ts";
export { recipientOf } from "./recipient.ts";
export { messageOn, routeTo } from "./route.ts";
export { senderOf } from "./tool.ts";

/** Tells one person or chat something, now or once something has happened. */
export const notify: Feature = {
  tools: [notifyTool, postTool, waitTool],
  outcomes: { wai: waitOutcome },
  onStored: wakeWaiting,
};
