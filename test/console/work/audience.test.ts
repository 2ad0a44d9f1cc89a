import { expect, test } from "vitest";
import { operationsOf } from "../operations.ts";
import { PRIVATE, startTeamDay } from "../team-day.ts";

const WORDS = Object.values(PRIVATE);

/** All that the lists and searches give someone, and each page that those lead to. */
async function readAll(heddle) {
  const searches = [...WORDS, "acme", "incidents"].map(async (q) => (await heddle.search.find({ q })).groups);
  const lists = await Promise.all([
    heddle.overview.get(),
    ...["activity", "threads", "sessions", "memory", "artifacts", "findings"].map((name) => heddle[name].list()),
    ...searches,
    ...WORDS.map((q) => heddle.memory.list({ q })),
  ]);
  const features = { evt: "activity", thr: "threads", ses: "sessions", mem: "memory", art: "artifacts" };
  const ids = new Set(JSON.stringify(lists).match(/(?<="id":")(?:evt|thr|ses|mem|art)_\w+/g));
  const pages = await Promise.all([...ids].map((id) => heddle[features[id.slice(0, 3)]].get({ id })));
  return JSON.stringify([lists, pages]);
}

const wordsIn = (text) => [...WORDS, "acme/billing", "#incidents", "#eng"].filter((word) => text.includes(word));

test("each person sees the day's work of their own Audiences, and no more", { timeout: 600_000 }, async () => {
  const day = await startTeamDay();
  const { ids, db, issues, chats } = day;
  await day.link("github:grace", "slack:u0grace");
  const [ada, grace, mallory] = await Promise.all([
    operationsOf(day),
    operationsOf(day, "github:grace", "viewer"),
    operationsOf(day, "github:mallory", "viewer"),
  ]);

  expect(wordsIn(await readAll(ada))).toHaveLength(6);
  expect(wordsIn(await readAll(grace))).toEqual([PRIVATE.billing, PRIVATE.eng, "acme/billing", "#eng"]);
  const open = await readAll(mallory);
  expect(wordsIn(open)).toEqual([]);
  expect(open).toContain("eight of its ten minutes");

  // Nor by naming it.
  const named = {
    sessions: ids.failed,
    threads: ids.privateThread,
    activity: ids.privateEvent,
    memory: ids.privateMemory,
    artifacts: ids.privateArtifact,
  };
  for (const [feature, id] of Object.entries(named)) {
    await expect(mallory[feature].get({ id })).rejects.toThrow(/^not_found/);
    expect((await mallory.search.find({ q: id })).href).toBeUndefined();
    expect((await ada.search.find({ q: id })).href).toMatch(new RegExp(`/${id}$`));
  }
  await expect(mallory.artifacts.text({ id: ids.privateArtifact })).rejects.toThrow(/^not_found/);
  const { placeId: place } = await db.session.findUnique({ where: { id: ids.failed } });
  expect((await mallory.sessions.list({ place })).sessions).toEqual([]);
  expect((await ada.sessions.list({ place })).sessions.map(({ id }) => id)).toEqual([ids.failed]);

  // Nor in counts and charts.
  const today = async (who) => {
    const { days, needs, liveCount, health } = await who.overview.get();
    const total = (figure) => days.reduce((sum, each) => sum + each[figure], 0);
    const counts = { turns: total("turns"), sessions: total("sessions"), failed: total("failed"), liveCount };
    return { ...counts, usd: total("usd"), needs: needs.map(({ kind }) => kind), health };
  };
  const [all, some] = [await today(ada), await today(mallory)];
  expect(all).toMatchObject({ turns: 11, sessions: 5, failed: 1, liveCount: 2 });
  expect(all.needs).toEqual(expect.arrayContaining(["approval", "question", "alert"]));
  expect(some).toMatchObject({ turns: 5, sessions: 3, failed: 0, liveCount: 1, needs: [], health: undefined });
  const spent = (await db.modelCall.aggregate({ _sum: { microUsd: true } }))._sum.microUsd / 1e6;
  expect(all.usd).toBeCloseTo(spent, 6);
  expect(some.usd).toBeLessThan(all.usd);

  // A prompt can hold other Places' words, so a viewer has the outline of even a public Session.
  const step = `${ids.done}.2`;
  const [whole, outline] = await Promise.all([ada, mallory].map((who) => who.sessions.get({ id: ids.done, step })));
  expect(whole.timeline.entries[2].whole.prompt.isExact).toBe(true);
  expect(outline.timeline.entries.map(({ title }) => title)).toEqual(whole.timeline.entries.map(({ title }) => title));
  expect(outline.timeline.entries.filter(({ gist, whole }) => gist || whole)).toEqual([]);
  expect(outline.controls).toEqual([]);

  // A link explains itself only to those who may read it.
  const explain = async (who, link) => (await who.activity.list({ link })).explained;
  const stranger = await explain(mallory, issues.duplicate.comments[0].html_url);
  expect(stranger.events).toMatchObject([
    { result: { label: "Ignored" }, reason: expect.stringContaining("not trusted") },
  ]);
  const { ts } = chats.incidents.messages[0];
  const slackLink = `https://another-name.slack.com/archives/${chats.incidents.id}/p${ts.replace(".", "")}?cid=1`;
  expect((await explain(ada, slackLink)).events).toMatchObject([
    { id: ids.privateEvent, result: { label: "Waiting" } },
  ]);
  for (const link of [slackLink, issues.rounding.comments[0].html_url])
    expect(await explain(mallory, link)).toEqual({ isLink: true, events: [], thread: undefined });
  expect((await explain(ada, `${issues.slow.url}#issuecomment-1`)).thread.id).toBe(ids.thread);
  expect((await ada.search.find({ q: `acme/api#${issues.slow.number}` })).href).toBe(`/threads/${ids.thread}`);

  // What was deleted is gone for everyone, and what was made in private stays so when its repository opens.
  await (await issues.slow.comment("Oops, Periwinkle")).remove();
  await day.repos.billing.change({ visibility: "public" });
  await day.settled();
  const later = await operationsOf(day, "github:mallory");
  expect(JSON.stringify(await ada.threads.get({ id: ids.thread }))).not.toContain("Periwinkle");
  expect(JSON.stringify([await later.threads.get({ id: ids.thread }), await later.activity.list()])).not.toContain(
    "Periwinkle",
  );
  expect((await later.threads.list({ place })).threads).not.toEqual([]);
  for (const feature of ["sessions", "memory", "artifacts"])
    await expect(later[feature].get({ id: named[feature] })).rejects.toThrow(/^not_found/);
});
