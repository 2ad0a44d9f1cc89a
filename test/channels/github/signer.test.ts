import { generateKeyPairSync, verify } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { createSigner } from "../../../apps/bot/channels/github/signer.ts";

test("the App's token is signed once a minute, and anew by GitHub's clock where that differs", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: 1_000_000 });
  onTestFinished(() => void vi.useRealTimers());
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const sign = createSigner(privateKey.export({ type: "pkcs8", format: "pem" }).toString());
  async function claims(skewS?) {
    const [header, body, signature] = (await sign("7", skewS)).jwt.split(".");
    expect(verify("sha256", Buffer.from(`${header}.${body}`), publicKey, Buffer.from(signature, "base64url"))).toBe(
      true,
    );
    return JSON.parse(Buffer.from(body, "base64url").toString());
  }

  expect(await claims()).toEqual({ iss: "7", iat: 970, exp: 1570 });
  vi.setSystemTime(1_059_000);
  expect(await claims()).toMatchObject({ iat: 970 });
  expect(await claims(-300)).toMatchObject({ iat: 729, exp: 1329 });
  vi.setSystemTime(1_061_000);
  expect(await claims()).toMatchObject({ iat: 1031 });
});
