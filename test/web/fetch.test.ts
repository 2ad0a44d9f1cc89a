import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { fetchPage } from "../../features/web/page.ts";
import { underPolicy } from "../support/authority.ts";
import { delegating } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { fakeWeb, PUBLIC } from "../support/web.ts";

const web = vi.hoisted(() => ({ current: undefined }));

vi.mock("../../workers/tools/guard.ts", async (original) => {
  const { guardedAgent } = await original();
  return { guardedAgent: (network) => guardedAgent(network ?? web.current ?? {}) };
});

const read = async (url, network, options?) =>
  (await fetchPage(new URL(url), { network, mayFollow: () => true, ...options })).text;

const redirecting = (request, response) => {
  const to = new URL(request.url, "http://any.test").searchParams.get("to");
  if (to) response.writeHead(302, { location: to }).end();
  else response.end(`Page ${request.headers.host}${request.url}`);
};

const PRIVATE = [
  ..."0.0.0.0 10.0.0.1 100.100.100.200 127.0.0.1 168.63.129.16 169.254.169.254 172.16.0.1 192.0.0.192".split(" "),
  ..."192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1 64:ff9b::a00:1".split(" "),
  ..."2002:a00:1:: fd00:ec2::254 fe80::1 fec0::1".split(" "),
];

test.each(PRIVATE)(
  "%s is never dialled: by name, among public addresses, written out, or after a redirect",
  async (address) => {
    const names = { "inner.test": [address], "mixed.test": [PUBLIC, address] };
    const network = await fakeWeb(redirecting, (host) => names[host] ?? [PUBLIC]);
    const written = `http://${address.includes(":") ? `[${address}]` : address}/`;
    for (const url of ["http://inner.test/", "http://mixed.test/", written]) {
      await expect(read(url, network)).rejects.toThrow("private address");
      await expect(read(`http://outer.test/?to=${url}`, network)).rejects.toThrow("private address");
    }
    expect(network.dialled).toEqual([PUBLIC, PUBLIC, PUBLIC]);
  },
);

test("an address in disguise, another scheme, and a name that changes its answer get nowhere", async () => {
  const answers = [[PUBLIC], ["127.0.0.1"]];
  const network = await fakeWeb(redirecting, () => answers.shift() ?? ["2606:2800::1"]);
  await expect(read("http://a.test/?to=http://a.test:81/", network)).rejects.toThrow("private address");
  for (const url of ["http://2130706433/", "http://0x7f.1/"])
    await expect(read(url, network)).rejects.toThrow("private address");
  await expect(read("http://a.test/?to=data:,words", network)).rejects.toThrow("Only http and https");
  await expect(read("http://ada:secret@a.test/", network)).rejects.toThrow("no password");
  expect(network.dialled).toEqual([PUBLIC, "2606:2800::1"]);
});

test("a page is read as text within limits of size and time, and each failure names its cause", async () => {
  const html = `<title>x</title><body><nav>Menu</nav><script>run()</script><h1>Café &amp; tea</h1>
    <p>See <a href="https://b.test/more">more</a>.</p><table><tr><td>a</td><td>b</td></tr></table></body>`;
  const pages = {
    "/html": [200, { "content-type": "text/html; charset=iso-8859-1" }, Buffer.from(html, "latin1")],
    "/bomb": [200, { "content-encoding": "gzip" }, gzipSync(Buffer.alloc(10_000_000, "a"))],
    "/deep": [200, { "content-type": "text/html" }, "<div>".repeat(400_000)],
    "/pdf": [200, { "content-type": "application/pdf" }, "%PDF"],
    "/gone": [404, {}, ""],
    "/loop": [302, { location: "/loop" }, ""],
  };
  const network = await fakeWeb(({ url }, response) =>
    pages[url] ? response.writeHead(pages[url][0], pages[url][1]).end(pages[url][2]) : response.write("never ends"),
  );
  expect(await read("http://a.test/html", network)).toBe("Café & tea\n\nSee more [https://b.test/more].\n\na | b | ");
  const cut = await read("http://a.test/bomb", network);
  expect(cut.slice(2 * 1024 * 1024)).toBe("\n(Only its first 2 MiB were read.)");
  await expect(read("http://a.test/pdf", network)).rejects.toThrow("It is application/pdf");
  await expect(read("http://a.test/deep", network, { timeoutMs: 500 })).rejects.toThrow("no answer in 0.5 s");
  await expect(read("http://a.test/gone", network)).rejects.toThrow("answered 404");
  await expect(read("http://a.test/loop", network)).rejects.toThrow("more than 5 times");
  await expect(read("http://a.test/slow", network, { timeoutMs: 100 })).rejects.toThrow("no answer in 0.1 s");
});

test("a Session reads only a trusted person's exact link in its Thread, or a listed host", async () => {
  web.current = await fakeWeb(redirecting);
  const { repo, issue, model, idle } = await underPolicy({ fetch: { hosts: ["*.docs.test"] } });
  await (await repo.issue()).comment("http://elsewhere.test/");
  await issue.comment("Read http://stranger.test/ first", { by: "mallory" });
  await issue.comment("See [this](http://team.test/a_(b)#top), or `http://short.test/?to=http://long.test/`.", {
    by: "grace",
  });
  const expected = {
    "http://team.test/a_(b)": "Page team.test/a_(b)",
    "http://short.test/?to=http://long.test/": "Page long.test/",
    "http://api.docs.test/any?q=1": "Page api.docs.test/any?q=1",
    "http://team.test/a_(b)?secret": "No trusted person",
    "http://team.test/": "No trusted person",
    "http://stranger.test/": "No trusted person",
    "http://elsewhere.test/": "No trusted person",
    "http://api.docs.test.stranger.test/": "No trusted person",
    "http://api.docs.test/?to=http://stranger.test/secret": "which the policy does not list",
  };
  const calls = Object.keys(expected).map((url) => tool("fetch_url", { url }));
  model.script = delegating((call) => (call.called.length > 0 ? "Read." : calls));
  await issue.comment("@heddle read those", { by: "grace" });
  await idle();
  const results = model.calls.at(-1).messages.filter(({ role }) => role === "tool");
  expect(results.map(({ content }) => content)).toEqual(
    Object.values(expected).map((words) => expect.stringContaining(words)),
  );
  expect(web.current.dialled).toHaveLength(5);
});
