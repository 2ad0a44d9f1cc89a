import { ensureBuild } from "./outputs.js";

await ensureBuild();
