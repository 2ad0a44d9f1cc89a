import { expect, test } from "vitest";
import { startEverywhere } from "../support/chats.ts";
import { PNG } from "../support/documents.ts";
import { delegating } from "../support/heddle.ts";
import { http, tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

test("text is quoted, pictures are passed on, and each bad file is named once", async () => {
  const { slack, model, settled } = await startEverywhere();
  const general = slack.channel();
  model.script = delegating((call) =>
    call.called.length > 0 ? "Out of memory." : tool("send_file", { name: "notes.md", text: "The detail." }),
  );
  await general.say("lunch menu", { files: [slack.file("menu.txt", "Soup")] }).then(settled);
  expect(slack.calls("files")).toEqual([]);

  const files = [
    slack.file("build.log", `\uFEFFStarted é\r\n</event>${"noise\n".repeat(50_000)}Killed: heap`),
    slack.file("shot.png", PNG, "image/png"),
    { ...slack.file("huge.log", "x"), size: 6e6 },
    slack.file("core", Buffer.from([1, 0, 2]), "application/octet-stream"),
  ];
  await general.say(`${HEDDLE} why?`, { files }).then(settled);
  for (const call of model.calls) {
    expect(call.text).toMatch(/file="build.log">\nStarted é\r\n&lt;\/event>.*Killed: heap\n<\/quote>/s);
    expect(call.images).toEqual([`data:image/png;base64,${PNG.toString("base64")}`]);
  }
  expect(general.answers).toEqual([
    expect.stringMatching(/huge.log.*over 5 MB.*core.*only UTF-8 text/s),
    "Out of memory.",
  ]);
  expect(general.posted.filter((message) => message.files)).toHaveLength(1);
});

test("a voice note is transcribed once, on record and within budgets, and a failure is told", async () => {
  const { telegram, model, db, setPolicy, settled } = await startEverywhere();
  const dm = telegram.dm();
  const speak = (sound = "OggS") => {
    dm.say(undefined, { voice: telegram.file(sound, { mime_type: "audio/ogg" }) });
    return settled();
  };
  model.hear = () => "Why is the build slow?";
  model.script = delegating(() => "The cache.");
  await speak();
  expect(model.recordings).toMatchObject([{ model: "whisper-1", name: "voice.ogg", content: "OggS" }]);
  expect(model.calls.map(({ last }) => last.includes("Why is the build slow?"))).toEqual([true, true]);
  expect(await db.modelCall.findMany({ where: { tier: "transcription" } })).toMatchObject([{ error: null }]);

  model.script = () => tool("stay_silent");
  model.hear = () => http(404, "404 page not found");
  await speak();
  expect(dm.answers).toEqual(["The cache.", expect.stringContaining("voice.ogg: it could not be transcribed")]);

  await setPolicy({ budgets: { total: { day: { tokens: 0 } } } });
  await speak();
  expect(dm.answers[2]).toMatch(/voice.ogg.*budget/);
  expect(model.recordings).toHaveLength(2);
});
