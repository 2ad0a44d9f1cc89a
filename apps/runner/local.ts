import { once } from "node:events";
import { connectPatiently } from "../../core/connecting.ts";
import { ignoreOutputErrors } from "../../core/logs/unwritable.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { runRunner, type Server } from "./runner.ts";

// The Runner that the supervisor starts on first need. Each message says where the server is now.

const IDLE_MS = 10 * MINUTE_MS;

const [home = "", ...hidden] = process.argv.slice(2);
const stopping = new AbortController();
const stop = () => stopping.abort();
ignoreOutputErrors();
connectPatiently();
if (!process.connected) process.exit(1);
process.on("disconnect", stop).on("SIGTERM", stop).on("SIGINT", stop);

let server: Server;
let load = 0;
process.on("message", (latest: Server) => (server = latest));
await once(process, "message", { signal: stopping.signal }).catch(() => process.exit(0));
const idle = setInterval(() => load === 0 && stop(), IDLE_MS);

await runRunner({
  server: () => server,
  home,
  hidden,
  // The admin who opts out in the policy answers for this machine.
  mayRunUnconfined: true,
  signal: stopping.signal,
  say: console.error,
  onLoad(count) {
    load = count;
    idle.refresh();
  },
}).catch(({ message }: Error) => console.error(`The local Runner stopped: ${message}`));
process.exit(0);
