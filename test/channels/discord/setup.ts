import { settle } from "../../support/chats.ts";
import { GRACE } from "../../support/discord/chat.ts";
import { startDiscord } from "../../support/discord/index.ts";
import { startHeddle } from "../../support/heddle.ts";

/** Heddle in one server, under the default policy. Ada is an admin, Grace has a trusted role, and Mallory has none. */
export async function startWithDiscord(settings = {}, options = {}) {
  const discord = await startDiscord(options);
  const staff = discord.guild.role("Staff", GRACE);
  const general = discord.channel();
  const trust = { HEDDLE_ADMINS: "discord:2002", DISCORD_TRUSTED_ROLES: staff.id };
  const heddle = await startHeddle({ ...discord.env, ...trust, ...settings });
  heddle.model.script = () => "Because.";
  await discord.connected();
  const settled = () => settle(heddle, discord);
  const link = (...accounts) =>
    heddle.db.account.createMany({ data: accounts.map((actor) => ({ actor, personId: accounts[0] })) });
  return { ...heddle, discord, staff, general, settled, link };
}

export const toHandle = ({ last }) => last.split("## To handle")[1];
