// Next answers a page's failed refresh by loading the page anew, which loses what was typed and, while the server is
// away, ends on a proxy's error page. So its requests for pages are tried again for a while.

const WAITS_MS = [500, 1000, 2000, 4000, 8000, 15_000];
const FROM_A_PROXY = [502, 503, 504];

const plainFetch = window.fetch.bind(window);

window.fetch = async (resource, options) => {
  const isForPage = (options?.method ?? "GET") === "GET" && new Headers(options?.headers).has("rsc");
  for (const waitMs of isForPage ? WAITS_MS : []) {
    const response = await plainFetch(resource, options).catch(() => undefined);
    if (response && !FROM_A_PROXY.includes(response.status)) return response;
    if (options?.signal?.aborted) break;
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
  return plainFetch(resource, options);
};
