import { userInfo } from "node:os";

/** Who `HEDDLE_API_TOKEN` acts as. */
export const SETTING_ACTOR = "api:admin";

/** Whoever runs the `heddle` command. A container's user may have a number and no name. */
export function terminalActor(): string {
  try {
    return `cli:${userInfo().username.toLowerCase()}`;
  } catch {
    return `cli:${process.getuid?.()}`;
  }
}

/** These hold the server's own settings or files, and so are admins without being named. */
export const holdsServer = (actor: string): boolean => actor === SETTING_ACTOR || actor.startsWith("cli:");

/** An actor's API Threads share one Place. */
export const apiPlaceId = (actor: string): string => (actor.startsWith("api:") ? actor : `api:${actor}`);
