import { doJob } from "../../apps/runner/job.ts";
import { openSandbox } from "../../apps/runner/sandbox.ts";
import { Workspaces } from "../../apps/runner/workspaces.ts";
import { startGitHub } from "../support/github/index.ts";
import { createFolder } from "../support/product.ts";
import { needs } from "../support/programs.ts";

const NO_NETWORK = { resolve: () => Promise.reject(new Error("no DNS")) };

export const TOKEN = "ghs_aTokenForOneRepository0123456789";

export async function privateRepository(files) {
  const github = await startGitHub();
  const repo = github.repo({ files, visibility: "private" });
  github.tokens.set(TOKEN, { installation: repo.installation, expiresAt: Number.POSITIVE_INFINITY });
  return { repo, repository: { key: "repo", url: `${repo.url}.git`, token: TOKEN, base: repo.git.resolve("main") } };
}

/** A Runner's insides with no server: `act` does one Job, and gives its result. */
export async function createBench({ repository, folders = {}, network = NO_NETWORK, tools = [], hidden = [] } = {}) {
  needs("bubblewrap");
  const home = createFolder();
  const sandbox = await openSandbox({ tools, hidden: [home, ...hidden] });
  const bench = { sandbox, network, mayRunUnconfined: false, workspaces: new Workspaces(sandbox, home, folders) };
  const act = (action, { terms, signal = new AbortController().signal, ...workspace } = {}) =>
    new Promise((onResult) => {
      const order = {
        id: "job_1",
        action,
        workspace: { id: "ses_1", epoch: 1, patch: "", repository, ...workspace },
        terms: { timeoutMs: 30_000, hosts: [], setupHosts: [], requireSandbox: true, ...terms },
      };
      void doJob(bench, { order, signal, onResult, onProgress() {} });
    });
  const sh = async (command, options?) => (await act({ do: "run", command }, options)).text;
  return { home, bench, act, sh };
}
