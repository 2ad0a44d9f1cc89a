/**
 * A stateful Discord on loopback, with its Gateway, for one bot in one server at first.
 *
 *   const discord = await startDiscord();   // closes when the test ends
 *   const heddle = await startHeddle({ ...discord.env, HEDDLE_ADMINS: "discord:2002" });   // ADA, who speaks by default
 *   const general = discord.channel();      // { name, viewers: [role, user], isForum }; discord.dm(GRACE)
 *   const asked = general.say(`${HEDDLE} why?`);   // { by: GRACE, replyTo: message, attachments: [discord.file("hi", "a.txt")] }
 *   await eventually(() => general.answers).toEqual(["Because."]);   // general.posted has the whole messages
 *   general.press("Approve"); general.command("ask", "why?"); general.edit(asked, "why not?"); general.remove(asked);
 *   general.thread("Details", { on: asked }); forum.post("It crashes", "Here is how."); discord.guild.role("Staff", GRACE);
 *   await discord.delivered(heddle);        // all that was said so far is stored
 *
 *   discord.fail("POST /channels/:/messages", { drop: true, after: true });   // once, or `times`
 *   discord.gateway.drop(); discord.gateway.forget();   // the connection breaks; the session is lost too
 *   discord.requests; discord.pings; discord.refused; await discord.down(); await discord.up();
 */
import { onTestFinished, vi } from "vitest";
import { Fake, type When } from "../fake.ts";
import { ADA, FakeChat, GRACE, MALLORY } from "./chat.ts";
import { FakeGateway } from "./gateway.ts";
import { FakeGuild } from "./guild.ts";
import { attachmentOf, dmOf, snowflake, userOf } from "./payloads.ts";
import { type Reply, serve } from "./server.ts";

/** A mention of the bot. */
export const HEDDLE = "<@7001>";

export class FakeDiscord extends Fake {
  readonly bot = userOf("7001", "Heddle", true);
  readonly gateway = new FakeGateway(this);
  readonly users = new Map([ADA, GRACE, MALLORY].map((user) => [user.id, user]));
  readonly chats = new Map<string, FakeChat>();
  readonly guilds: FakeGuild[] = [];
  readonly guild = this.join("Acme");
  readonly files = new Map<string, Buffer>();
  readonly interactions = new Map();
  /** Discord forgets these after some minutes. */
  readonly nonces = new Map();
  readonly requests = [];
  readonly refused: string[] = [];
  /** The id of each person and role that Heddle has pinged, or `everyone`. */
  readonly pings: string[] = [];
  token = "NzAwMQ.tested.a-token-for-tests";
  hasContentIntent = true;
  commands = [];

  get env() {
    return { DISCORD_BOT_TOKEN: this.token, DISCORD_API_URL: `${this.url}/api` };
  }

  /** Someone adds the bot to a server. */
  join(name: string) {
    const guild = new FakeGuild(this, name);
    this.guilds.push(guild);
    this.gateway.dispatch("GUILD_CREATE", () => guild.created());
    return guild;
  }

  channel(options = {}) {
    return this.guild.channel(options);
  }

  dm(user = ADA) {
    return (
      [...this.chats.values()].find(({ data }) => data.recipients?.[0].id === user.id) ?? new FakeChat(this, dmOf(user))
    );
  }

  mentionedIn(content: string) {
    const ids = [...content.matchAll(/<@!?(\d+)>/g)].map(([, id]) => id);
    return [this.bot, ...this.users.values()].filter(
      (user, at) => ids.includes(user.id) && (at === 0 || user !== this.bot),
    );
  }

  /** Stores a file, and describes it as a message would. */
  file(content: string | Buffer, name: string, type?: string) {
    const id = snowflake();
    this.files.set(id, Buffer.from(content));
    return attachmentOf(id, name, Buffer.byteLength(content), `${this.url}/attachments/${id}?ex=1`, type);
  }

  /** Heddle has heard the Gateway since now. A first DM that is written before that is one that it cannot know of. */
  connected() {
    return vi.waitUntil(() => this.gateway.isConnected && this.commands.length > 0, { timeout: 25_000, interval: 5 });
  }

  /** The Gateway takes no acknowledgement, so this asks Heddle's own checkpoint. */
  override async delivered({ db }) {
    async function isStored({ id, sent, socket }) {
      const saved = await db.channelState.findUnique({ where: { key: "discord:checkpoint:7001" } });
      return socket && saved?.value.sessionId === id && saved.value.sequence === sent.length;
    }
    const isDone = async () => (await Promise.all([...this.gateway.sessions].map(isStored))).some(Boolean);
    await vi.waitUntil(isDone, { timeout: 25_000, interval: 20 });
  }

  /** `route` is a key of `ROUTES`. */
  fail(route: string | RegExp, { times, after, ...reply }: Reply & When) {
    this.intercept(route, () => reply, { times, after });
  }

  count(route: string) {
    return this.requests.filter((request) => request.route === route).length;
  }

  override down() {
    this.gateway.drop();
    return super.down();
  }

  createServer() {
    return this.gateway.attach(serve(this));
  }
}

export async function startDiscord(options: { hasContentIntent?: boolean } = {}) {
  const discord = Object.assign(new FakeDiscord(), options);
  await discord.up();
  onTestFinished(() => discord.down());
  return discord;
}
