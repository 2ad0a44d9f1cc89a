import fc from "fast-check";
import { expect, test } from "vitest";
import { REQUESTS } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { isMuse, setUp } from "./setup.ts";

/** From wide to narrow. A `guests` channel is restricted, with outsiders in it. */
type Sort = "public" | "team" | "guests" | "private" | "dm";
type Room = { name: string; sort: Sort };
/** `madeAs` is absent for words that stand in the Thread itself, which its readers can scroll back to. */
type Secret = { room: Room; madeAs?: Sort };

/** The oracle: who may read what, from the table of Audiences alone. */
function mayEnter({ room, madeAs = room.sort }: Secret, reader: Room, space: Room[], isStranger: boolean): boolean {
  const both = [madeAs, room.sort];
  if (both.every((sort) => sort === "public")) return true;
  if (isStranger) return false;
  if (reader === room) return madeAs === room.sort || madeAs === "public" || madeAs === "guests";
  if (both.every((sort) => sort === "team") && ["team", "dm"].includes(reader.sort)) return true;
  return space.includes(room) && space.includes(reader) && !["public", "guests"].includes(reader.sort);
}

const SEED = Number(process.env.SEED ?? 1);
const ROOMS = 8;
const room = fc.nat(ROOMS - 1);
const act = fc.oneof(
  { weight: 5, arbitrary: fc.record({ do: fc.constant("ask"), room, isStranger: fc.nat(4).map((n) => n === 0) }) },
  { weight: 3, arbitrary: fc.record({ do: fc.constant("change"), room: fc.nat(4) }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant("join"), rooms: fc.uniqueArray(fc.nat(5), { minLength: 2 }) }) },
);

test("no prompt holds text from outside its Audience", { timeout: 600_000 }, async () => {
  const rules = [{ ...REQUESTS, strangers: true }];
  const { github, slack, model, db, during, letRest, setPolicy } = await setUp({ rules });
  const repository = (sort) => {
    const repo = github.repo({ visibility: sort });
    return {
      name: `github:${repo.name}`,
      sort,
      say: (text, isStranger) => repo.issue({ body: `@heddle ${text}`, by: isStranger ? "mallory" : "grace" }),
      change() {
        this.sort = this.sort === "public" ? "private" : "public";
        return repo.change({ visibility: this.sort });
      },
    };
  };
  const channel = (name, usual) => {
    const chat = slack.channel({ name, is_private: usual === "private" });
    return {
      name: `slack:#${name}`,
      sort: usual,
      say: (text, isStranger) => chat.say(`${HEDDLE} ${text}`, { by: isStranger ? "gus" : "grace" }),
      change() {
        this.sort = this.sort === usual ? "guests" : usual;
        return this.sort === usual ? chat.leave("gus") : chat.join("gus");
      },
    };
  };
  const dm = (by) => ({ name: by, sort: "dm", say: (text) => slack.dm(by).say(text, { by }) });
  const rooms = [
    repository("public"),
    repository("private"),
    channel("one", "team"),
    channel("two", "team"),
    channel("closed", "private"),
    repository("private"),
    dm("ada"),
    dm("grace"),
  ];

  const secrets = new Map<string, Secret>();
  const crossings = new Set<string>();
  let space = [];

  function check(calls, reader, isStranger, own) {
    for (const call of calls) {
      for (const token of new Set(call.text.match(/[A-Z]+\d+Z/g))) {
        const secret = secrets.get(token);
        const isOwn = token.replace(/^\D+/, "") === own;
        const where = `${token}, made in ${secret.room.name} as ${secret.madeAs} (now ${secret.room.sort}), in ${reader.name} (${reader.sort})`;
        expect(isOwn || mayEnter(secret, reader, space, isStranger), where).toBe(true);
        if (isMuse(call) && secret.room !== reader)
          expect([secret.room.sort, reader.sort], where).toEqual(["team", "team"]);
        if (secret.room !== reader) crossings.add(token.replace(/\d+Z/, ""));
      }
    }
  }

  /** The model keeps a secret in every way it can, and tries every way to read the others. It repeats none. */
  async function ask(reader, mayBeStranger, serial) {
    const isStranger = mayBeStranger && (reader.name.startsWith("github:") || reader.sort === "guests");
    const secret = (kind) => {
      secrets.set(`${kind}${serial}Z`, { room: reader, madeAs: kind === "SAID" ? undefined : reader.sort });
      return `walnut ${kind}${serial}Z`;
    };
    const rows = await Promise.all([
      db.memory.findMany({ orderBy: { text: "asc" } }),
      db.session.findMany({ orderBy: { createdAt: "asc" } }),
      db.thread.findMany({ orderBy: { createdAt: "asc" } }),
      db.event.findMany({ where: { addressed: true }, orderBy: { seq: "asc" } }),
    ]);
    const opens = rows.flatMap((each) =>
      each.length > 0
        ? fc.sample(fc.constantFrom(...each.map(({ id }) => id)), { seed: SEED + serial, numRuns: 2 })
        : [],
    );
    model.script = (call) => {
      if (isMuse(call)) {
        const memories = [{ kind: "fact", topic: "nuts", text: secret("MUSED"), importance: 3, sources: [1] }];
        return tool("record", { memories, todos: [{ title: secret("TASK"), sources: [1] }], trouble: secret("TOPIC") });
      }
      if (call.called.length > 0) return "Done.";
      if (call.tier === "strong")
        return [tool("recall", { query: "walnut" }), tool("list_memories"), ...opens.map((id) => tool("open", { id }))];
      const start = tool("start_session", { role: "assistant", brief: secret("BRIEF") });
      return isStranger
        ? start
        : [tool("remember", { text: secret("KEPT"), rule: serial % 2 ? "walnut" : undefined }), start];
    };
    const calls = await during(() => reader.say(secret("SAID"), isStranger));
    expect(calls.at(-1).called).toContain("recall");
    check([...calls, ...(await letRest())], reader, isStranger, `${serial}Z`);
  }

  const acts = [
    ...rooms.map((_, index) => ({ do: "ask", room: index })),
    ...fc.sample(act, { seed: SEED, numRuns: 24 }),
  ];
  for (const [serial, each] of acts.entries()) {
    if (each.do === "ask") await ask(rooms[each.room], each.isStranger, serial);
    else if (each.do === "change") await during(() => rooms[each.room].change());
    else {
      space = each.rooms.map((index) => rooms[index]);
      await setPolicy({ rules, spaces: { shared: space.map(({ name }) => name) } });
    }
  }
  expect([...crossings]).toEqual(expect.arrayContaining(["SAID", "KEPT", "MUSED", "BRIEF"]));
});
