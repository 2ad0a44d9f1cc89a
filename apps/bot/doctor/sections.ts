import { CHANNELS } from "../channels/index.ts";

export const TITLES: Record<string, string> = {
  settings: "Settings",
  database: "Database",
  server: "Server",
  sandbox: "Sandbox",
  model: "Model",
  ...Object.fromEntries(CHANNELS.filter(({ doctor }) => doctor).map(({ name, title }) => [name, title])),
};

export const SECTIONS = Object.keys(TITLES);
