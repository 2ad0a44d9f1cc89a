import { SettingError } from "../config/settings.ts";
import { OutsideError } from "../errors/outside-error.ts";

/** `fail`: Heddle will not start, or a part that is set up cannot work. `off`: not set up, which is no fault. */
export type Check = { name: string; status: "ok" | "warn" | "fail" | "off"; detail: string; fix?: string };

const as =
  (status: Check["status"]) =>
  (name: string, detail: string, fix: string): Check => ({ name, status, detail, fix });

export const ok = (name: string, detail: string): Check => ({ name, status: "ok", detail });
export const warn = as("warn");
export const fail = as("fail");
export const off = as("off");

const UNREACHED = "Check this machine's network, and the service's _API_URL setting if you gave one. Then try again.";

/** Whatever `look` throws becomes a failed check. `fix` is for a refusal; a wrong setting names its own. */
export async function attempt(name: string, look: () => Check[] | Promise<Check[]>, fix?: string): Promise<Check[]> {
  try {
    return await look();
  } catch (error) {
    const detail = (error as Error).message.replace(/\.?$/, ".");
    if (error instanceof SettingError) return [{ name, status: "fail", detail }];
    const isPassing = error instanceof OutsideError && error.isPassing;
    return [{ name, status: "fail", detail, fix: isPassing ? UNREACHED : fix }];
  }
}
