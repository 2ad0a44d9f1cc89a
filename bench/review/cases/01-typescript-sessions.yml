written_by: a model
title: Let operators set the session lifetime
files:
  src/config.ts: |
    function integer(name: string, fallback: number): number {
      const value = Number(process.env[name] ?? fallback);
      if (!Number.isInteger(value) || value <= 0) throw new Error(`${name} must be a positive integer`);
      return value;
    }

    export const config = {
      port: integer("PORT", 8080),
      redisUrl: process.env.REDIS_URL ?? "redis://localhost:6379",
    };
  src/store.ts: |
    import Redis from "ioredis";
    import { config } from "./config";

    const redis = new Redis(config.redisUrl);

    export async function put(key: string, value: unknown, ttl: number): Promise<void> {
      await redis.set(key, JSON.stringify(value), "PX", ttl);
    }

    export async function get<T>(key: string): Promise<T | undefined> {
      const text = await redis.get(key);
      return text === null ? undefined : (JSON.parse(text) as T);
    }

    export async function remove(key: string): Promise<void> {
      await redis.del(key);
    }
  src/sessions.ts: |
    import { randomBytes } from "node:crypto";
    import type { Response } from "express";
    import * as store from "./store";

    export type Session = { userId: string; createdAt: number };

    export async function signIn(response: Response, userId: string): Promise<void> {
      const token = randomBytes(32).toString("hex");
      const session: Session = { userId, createdAt: Date.now() };
      await store.put(`session:${token}`, session, 86_400_000);
      response.setHeader("Set-Cookie", `sid=${token}; Max-Age=86400; Path=/; HttpOnly; Secure; SameSite=Lax`);
    }

    export function sessionOf(token: string): Promise<Session | undefined> {
      return store.get<Session>(`session:${token}`);
    }

    export function signOut(token: string): Promise<void> {
      return store.remove(`session:${token}`);
    }
change:
  src/config.ts:
    - replace: "8080),\n"
      with: "8080),\n  sessionLifetime: integer(\"SESSION_LIFETIME\", 24 * 60 * 60),\n"
  src/sessions.ts:
    - replace: "import * as store"
      with: "import { config } from \"./config\";\nimport * as store"
    - replace: "  await store.put(`session:${token}`, session, 86_400_000);"
      with: "  const lifetime = config.sessionLifetime;\n  await store.put(`session:${token}`, session, lifetime);"
    - replace: Max-Age=86400
      with: Max-Age=${lifetime}
defects:
  - about: store.put takes milliseconds and is given seconds, so sessions end after 86 seconds
    at:
      - { path: src/sessions.ts, code: "session, lifetime);" }
      - { path: src/config.ts, code: SESSION_LIFETIME }
    words: [millisecond, "1000", "1,000", "86.4", "86 s"]
