import { randomUUID } from "node:crypto";

/**
 * Files that people drop into a text. Each gives its Markdown. As on GitHub, a private repository's are a 404 to an App,
 * but for a picture at the signed address in its message's HTML.
 */
export function uploadsOf(repo) {
  const { github } = repo;
  const signed = new Map<string, string>();
  const serve = (path, reply) => github.intercept(new RegExp(`^GET ${path}$`), reply, { times: Infinity });
  const textAt = (path) => {
    const [, list, id] = path.match(/(?:issues|pulls)\/(comments\/|\d+\/reviews\/)?(\d+)$/);
    const rows = repo.items.flatMap((item) => [...item.comments, ...item.reviewComments, ...item.reviews]);
    return list ? rows.find((row) => `${row.id}` === id) : repo.items.find(({ number }) => `${number}` === id).json;
  };
  serve(String.raw`/repos/.*/(?:issues|pulls)/(?:comments/|\d+/reviews/)?\d+`, ({ headers, line }) => {
    if (!headers.accept.includes("html+json")) return;
    const shown = [...signed].filter(([url]) => textAt(line).body.includes(url));
    return { body: { body_html: shown.map(([, src]) => `<img src="${src}">`).join("") } };
  });

  function upload(path, stored, body) {
    const location = `${github.url}${stored}?jwt=signed`;
    serve(path, () => (repo.visibility === "public" ? { status: 302, headers: { location } } : { status: 404 }));
    serve(stored, ({ url }) => (url.href === location ? { body } : { status: 404 }));
    return [`${new URL(repo.url).origin}${path}`, location];
  }
  return {
    picture(content) {
      const id = randomUUID();
      const [url, location] = upload(`/user-attachments/assets/${id}`, `/uploaded/1-${id}.png`, content);
      signed.set(url, location);
      return `<img width="640" alt="Image" src="${url}" />`;
    },
    file: (name, content) =>
      `[${name}](${upload(`/user-attachments/files/7/${name}`, `/uploaded/${name}`, content)[0]})`,
  };
}
