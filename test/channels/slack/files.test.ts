import { expect, test } from "vitest";
import { startSlack } from "../../support/slack/index.ts";
import { effectOf, sendAll, setUp } from "./setup.ts";

async function withFile() {
  const world = await setUp();
  const file = world.slack.file("shot.png", Buffer.from([137, 80, 78, 71]), "image/png");
  async function download(given = file, maxBytes = 100) {
    await world.slack.dm().say("see", { files: [given] });
    return world.channel.download(world.last().details.files[0], maxBytes);
  }
  return { ...world, file, download };
}

const refusal = (words) => ({ kind: "invalid", message: expect.stringContaining(words) });

test("a file is downloaded, even when its event gives only an id, or it is itself a web page", async () => {
  const { slack, file, download } = await withFile();
  expect([...(await download())]).toEqual([137, 80, 78, 71]);
  expect(await download({ id: file.id, file_access: "check_file_info" })).toHaveLength(4);
  expect(String(await download(slack.file("a.html", "<p>", "text/html")))).toBe("<p>");
});

test("a sign-in page is not taken for the file", async () => {
  const { slack, download } = await withFile();
  slack.token = "xoxb-another";
  await expect(download()).rejects.toMatchObject(refusal("web page"));
  await expect(download(slack.file("a.html", "<p>", "text/html"))).rejects.toMatchObject(refusal("web page"));
});

test("a file over the limit is refused, whatever size it claims", async () => {
  const { slack, file, download } = await withFile();
  await expect(download(file, 3)).rejects.toMatchObject(refusal("over 3 bytes"));
  expect(slack.calls("files")).toEqual([]);
  await expect(download({ ...file, size: 1 }, 3)).rejects.toMatchObject(refusal("over 3 bytes"));
});

test("no other host is asked, by address or by redirect", async () => {
  const { slack, file, download } = await withFile();
  const other = await startSlack();
  const location = other.file("doc", "words").url_private;
  await expect(download({ ...file, url_private: location })).rejects.toMatchObject(refusal("outside Slack"));
  slack.fail("files", { status: 302, headers: { location } });
  await expect(download()).rejects.toMatchObject(refusal("outside Slack"));
  expect(other.requests).toEqual([]);
  slack.fail("files", { status: 302, headers: { location: `/files/${file.id}` } });
  expect(await download()).toHaveLength(4);
});

test("a file is shared in its thread, and only the last step can leave that in doubt", async () => {
  const { slack, channel, general, last } = await setUp();
  const { ts } = await general.say("the report?");
  const writes = channel.plan(effectOf({ kind: "file", name: "report.md", text: "# Größe" }), last().thread);
  slack.fail("upload", { drop: true });
  await expect(sendAll(writes)).rejects.toMatchObject({ kind: "unreachable" });
  slack.fail("files.completeUploadExternal", { drop: true });
  await expect(sendAll(writes)).rejects.toMatchObject({ kind: "no_answer" });
  const [{ id }] = await sendAll(writes);
  expect(general.posted).toMatchObject([{ thread_ts: ts, files: [{ id, name: "report.md" }] }]);
  expect(String(slack.files.get(id).content)).toBe("# Größe");
});
