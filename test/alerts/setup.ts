import { ADMIN_TOKEN, clientOf } from "../support/api.ts";
import { startHeddle } from "../support/heddle.ts";
import { startTelegram } from "../support/telegram/index.ts";

/** Heddle, with an admin whose DM hears of Alerts. */
export async function startWithAdmin(settings = {}) {
  const telegram = await startTelegram();
  const admin = { HEDDLE_ADMINS: "github:ada,telegram:1001", HEDDLE_API_TOKEN: ADMIN_TOKEN };
  const heddle = await startHeddle({ ...telegram.env, ...admin, ...settings });
  return { ...heddle, dm: telegram.dm(), api: clientOf(heddle.url, ADMIN_TOKEN) };
}
