/** Runs in the sandbox, by Node. Programs know a proxy by a port, so this opens one on the sandbox's own loopback. */
export const BRIDGE = `
const net = require("node:net");
const server = net.createServer((client) =>
  require("node:stream").pipeline(client, net.connect(process.env.PROXY + "/socket"), client, () => {}));
server.listen(0, "127.0.0.1", () => {
  const url = "http://127.0.0.1:" + server.address().port;
  const env = { ...process.env, no_proxy: "localhost,127.0.0.1,::1", NODE_USE_ENV_PROXY: "1" };
  for (const name of ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "YARN_HTTPS_PROXY"]) env[name] = url;
  require("node:child_process")
    .spawn("bash", ["-o", "pipefail", "-c", process.argv[1]], { env, stdio: "inherit" })
    .on("exit", (code) => process.exit(code ?? 128));
});`;
