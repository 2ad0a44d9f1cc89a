import { expect, test } from "vitest";
import { GRACE } from "../support/discord/chat.ts";
import { HEDDLE, startDiscord } from "../support/discord/index.ts";
import { eventually, startHeddle } from "../support/heddle.ts";
import { barriers, openConsole } from "./browser.ts";

test("Discord is connected in the browser, which then links to the bot's invitation", async () => {
  const discord = await startDiscord();
  const heddle = await startHeddle({ DISCORD_API_URL: discord.env.DISCORD_API_URL });
  heddle.model.script = () => "Because.";
  const page = await openConsole(heddle, "/settings/connections");
  const card = page.locator("section", { has: page.getByRole("heading", { name: "Discord", exact: true }) });
  await card.getByRole("button", { name: "Connect", exact: true }).click();
  async function save(token) {
    await card.getByLabel("Bot token").fill(token);
    await card.getByRole("button", { name: "Test and save" }).click();
  }
  await card.getByLabel("Trusted roles").fill(discord.guild.role("Staff", GRACE).id);
  await save("NzAwMQ.tested.revoked");
  await page.getByText("wrong or revoked").first().waitFor();
  await save(discord.token);
  const invitation = card.getByRole("link", { name: "Add it to your server" });
  expect(await invitation.getAttribute("href")).toContain("https://discord.com/oauth2/authorize?client_id=7001");
  expect(await barriers(page)).toEqual([]);

  await discord.connected();
  discord.channel().say(`${HEDDLE} why?`, { by: GRACE });
  await eventually(() => discord.guild.chats[0].answers).toEqual(["Because."]);
});
