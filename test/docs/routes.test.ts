import { assert, expect, test } from "vitest";
import { startHeddle } from "../support/heddle.ts";
import { descendants, faultsIn, nodesOf, shellCommands } from "./pages.ts";

const TOKEN = "an-api-token-for-the-examples";

async function start() {
  const { url } = await startHeddle({ HEDDLE_API_TOKEN: TOKEN });
  const described = await fetch(`${url}/api/v1/openapi.json`, { headers: { authorization: `Bearer ${TOKEN}` } });
  const routes = Object.entries((await described.json()).paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`),
  );
  return { url, routes };
}

test("every curl example names a route, and the reference lists each route of the API", async () => {
  const { url, routes } = await start();

  async function check({ words }) {
    const { pathname } = new URL(words.find((word) => /^https?:/.test(word)));
    const method = words.includes("-X") ? words[words.indexOf("-X") + 1] : words.includes("-d") ? "POST" : "GET";
    const asked = `${method} ${pathname.replace("/api/v1", "")}`;
    const fits = (route) => new RegExp(`^${route.replace(/:\w+/g, "[^/]+")}$`).test(asked);
    if (pathname.startsWith("/api/v1")) return assert([...routes, "GET /openapi.json"].some(fits), `no route ${asked}`);
    // Whatever is no route goes to the console, which alone sends this header.
    const { headers } = await fetch(url + pathname, { method, redirect: "manual" });
    assert(!headers.has("content-security-policy"), `no route ${asked}`);
  }
  const toHeddle = shellCommands.filter(
    ({ words }) => words[0] === "curl" && /\/\/(?:127\.0\.0\.1|localhost|heddle\.example\.com)/.test(words.join(" ")),
  );
  expect(await faultsIn(toHeddle, check)).toEqual([]);
  for (const path of ["/api/v1/messages", "/sensor/deploys"])
    await expect(check({ words: ["curl", `http://localhost${path}`] })).rejects.toThrow("no route");

  const table = nodesOf("table").find(
    ({ page, children: [head] }) =>
      page === "docs/reference.md" && descendants(head).some(({ value }) => value === "Route"),
  );
  const listed = table.children.slice(1).map(({ children: [route] }) => route.children[0].value);
  expect(new Set(listed)).toEqual(new Set(routes));
});
