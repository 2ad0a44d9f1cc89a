import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** Where a URL of PostgreSQL or Redis leads. PostgreSQL's may name the folder of a socket. */
function targetOf({ hostname, port }: URL) {
  const host = decodeURIComponent(hostname);
  return host.startsWith("/") ? { path: `${host}/.s.PGSQL.${port}` } : { host, port: Number(port) };
}

/**
 * A relay to PostgreSQL or Redis that can forget a connection: nothing more passes, and neither end is told.
 *
 *   const firewall = await startFirewall(databaseUrl);   // connect to firewall.url
 *   firewall.forget();                                   // every connection that is open now
 *   await firewall.forgetAt("COMMIT", "is done");        // the next one to send this, once the server has it
 */
export async function openFirewall(url: string) {
  const links = new Set<{ isForgotten: boolean; sent: string; sockets }>();
  const traps = new Set<{ words: string | RegExp; moment: string; sprung() }>();
  const server = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect(targetOf(new URL(url)));
    const link = { isForgotten: firewall.isShut, sent: "", sockets: [near, far] };
    links.add(link);
    near.setNoDelay().on("data", (data) => {
      if (link.isForgotten) return;
      link.sent = (link.sent + data.toString("latin1")).slice(-50_000);
      const trap = [...traps].find(({ words }) => link.sent.match(words));
      if (trap?.moment !== "arrives") far.write(data);
      if (!trap) return;
      traps.delete(trap);
      link.isForgotten = true;
      trap.sprung();
    });
    far.setNoDelay().on("data", (data) => link.isForgotten || near.write(data));
    for (const [one, other] of [link.sockets, link.sockets.toReversed()])
      for (const ending of ["end", "error"])
        one.on(ending, () => link.isForgotten || (links.delete(link), other.end()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const firewall = {
    url: Object.assign(new URL(url), { host: `127.0.0.1:${server.address().port}` }).href,
    /** While it is, new connections are taken and never answered. */
    isShut: false,
    /** Those that have lately sent these words, or else all. Says how many. */
    forget(words = "") {
      const chosen = [...links].filter((link) => !link.isForgotten && link.sent.includes(words));
      for (const link of chosen) link.isForgotten = true;
      return chosen.length;
    },
    /** `arrives`: the server never gets those words. `is done`: it does, and its answer is lost. */
    forgetAt(words: string | RegExp, moment: "arrives" | "is done") {
      for (const link of links) link.sent = "";
      return new Promise((sprung) => traps.add({ words, moment, sprung }));
    },
    close() {
      server.close();
      for (const { sockets } of links) for (const socket of sockets) socket.destroy();
    },
  };
  return firewall;
}

/** One that closes when the test ends. */
export async function startFirewall(url: string) {
  const firewall = await openFirewall(url);
  onTestFinished(() => firewall.close());
  return firewall;
}
