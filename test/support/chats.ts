import { startHeddle, until } from "./heddle.ts";
import { startSlack } from "./slack/index.ts";
import { startTelegram } from "./telegram/index.ts";

/** Heddle on GitHub, Slack and Telegram at once. Ada is an admin on GitHub and Telegram, and a member on Slack. */
export async function startEverywhere(policy = {}, settings = {}) {
  const [slack, telegram] = await Promise.all([startSlack(), startTelegram()]);
  const admins = { HEDDLE_ADMINS: "github:ada,telegram:1001" };
  const heddle = await startHeddle({ ...slack.env, ...telegram.env, ...admins, ...settings });
  slack.target = `${heddle.url}/slack/events`;

  await heddle.setPolicy(policy);

  const settled = () => settle(heddle, slack, telegram);
  const link = (...accounts) =>
    heddle.db.account.createMany({ data: accounts.map((actor) => ({ actor, personId: accounts[0] })) });

  return { ...heddle, slack, telegram, settled, link };
}

/** Resolves once all that was said has been dealt with, and every reply that is not held back is out. */
export async function settle({ db, idle }, ...fakes) {
  await Promise.all(fakes.map((fake) => fake.delivered?.({ db })));
  // A chat's pace can make a reply wait with nothing due.
  const where = {
    dueAt: { not: null },
    unasked: false,
  };
  await until(() => idle().then(async () => (await db.effect.count({ where })) === 0));
  await idle();
}

export const codeIn = (text) => text.match(/HDL(?:-\w{4}){3}/)[0];

/** The id on the card of the Session whose brief holds these words. */
export const sessionOn = (call, words = "") => call.last.match(new RegExp(`- (ses_\\w+).*${words}`))[1];
