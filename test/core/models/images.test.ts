import { describe, expect, test } from "vitest";
import { http, startModel } from "../../support/model.ts";
import { connect, setUp } from "./harness.ts";

const messages = [{ role: "user", text: "What is this?", images: [{ mimeType: "image/png", base64: "AAAA" }] }];

describe.each(["chat", "responses", "messages"])("over %s", (api) => {
  test.each([
    [400, "Invalid content type."],
    [500, "image input is not supported"],
  ])("a model that refuses pictures with %i answers without them, and is told", async (status, message) => {
    const { model, ask } = await setUp({ HEDDLE_FAST_API: api });
    model.script = ({ images }) => (images.length > 0 ? http(status, { error: { message } }) : "I cannot see it.");
    expect((await ask({ messages })).answer.text).toBe("I cannot see it.");
    expect(model.calls.map(({ images }) => images)).toEqual([["data:image/png;base64,AAAA"], []]);
    expect(model.calls.map(({ last }) => last)).toEqual([
      "What is this?",
      expect.stringMatching(/could not take.*What is this/s),
    ]);
  });
});

test("a transcription server of its own is not sent the shared key", async () => {
  const [shared, own] = await Promise.all([startModel(), startModel()]);
  const settings = { HEDDLE_TRANSCRIPTION_BASE_URL: own.env.OPENAI_BASE_URL, HEDDLE_TRANSCRIPTION_MODEL: "small" };
  const { transcriber } = connect({ ...shared.env, ...settings }).models;
  const audio = { name: "voice.ogg", mimeType: "audio/ogg", content: Buffer.from("OggS") };
  expect((await transcriber.transcribe(audio, new AbortController().signal)).text).toBe("A transcript.");
  expect(own.recordings).toMatchObject([{ model: "small", key: undefined }]);
});
