import { loadEnvironment, readSettings } from "../../../core/config/settings.ts";
import { supervise } from "../supervisor/supervise.ts";

export async function start(): Promise<void> {
  const env = loadEnvironment();
  const settings = readSettings(env);
  const stopping = new AbortController();
  // A second signal forces nothing: npm passes on a Ctrl-C that the terminal has already sent here.
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stopping.abort());
  await supervise(settings, env, stopping.signal);
}
