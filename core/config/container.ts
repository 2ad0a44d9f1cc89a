import { existsSync } from "node:fs";

export const isInContainer = (): boolean => ["/.dockerenv", "/run/.containerenv"].some((path) => existsSync(path));

export const NOT_THE_HOST =
  "Heddle runs in a container, where localhost is the container itself. For a server on the host, write " +
  "host.docker.internal in its place, and have the server listen beyond loopback (for Ollama, OLLAMA_HOST=0.0.0.0).";

/** What to add when nothing answers at this address. */
export const containerHint = (url: string): string =>
  /^(?:localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname) && isInContainer() ? ` ${NOT_THE_HOST}` : "";
