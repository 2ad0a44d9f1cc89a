import { fileURLToPath } from "node:url";

export default {
  // For its list of the files that a running console loads: see scripts/outputs.js.
  output: "standalone",
  poweredByHeader: false,
  images: { unoptimized: true },
  // Types are the business of `npm run check`.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root: fileURLToPath(new URL("../..", import.meta.url)) },
  experimental: {
    authInterrupts: true,
    cpus: 1,
    optimizePackageImports: ["@mantine/core", "@mantine/hooks", "@mantine/charts"],
    preloadEntriesOnStart: false,
    serverActions: { bodySizeLimit: "2mb" },
    turbopackFileSystemCacheForBuild: true,
    turbopackSourceMaps: false,
  },
};
