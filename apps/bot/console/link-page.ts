import type { ServerResponse } from "node:http";

/** `button` posts to the page's own address. */
export type Page = { status?: number; title: string; lines: string[]; button?: string; warning?: string };

const escaped = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const STYLE = `
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  body { margin: 0; min-height: 100dvh; display: grid; place-items: center }
  main { max-width: 26rem; margin: 1rem; padding: 2rem; border: 1px solid #8885; border-radius: 12px }
  h1 { margin: .25rem 0 1rem; font-size: 1.4rem; line-height: 1.25; overflow-wrap: anywhere }
  header, small { opacity: .75; font-size: .875rem }
  p:last-child { margin-bottom: 0 }
  button { width: 100%; padding: .7rem; border: 0; border-radius: 8px; background: #4263eb; color: #fff; font: inherit;
    font-weight: 600; cursor: pointer }`;

/** It has no script and needs no build of the console, so it is there at once on a phone. */
export function showPage(response: ServerResponse, { status = 200, title, lines, button, warning }: Page): void {
  response.writeHead(status, { "content-type": "text/html; charset=utf-8" }).end(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(title)} · Heddle</title>
<style>${STYLE}</style>
<main>
<header>Heddle</header>
<h1>${escaped(title)}</h1>
${lines.map((line) => `<p>${escaped(line)}</p>`).join("\n")}
${button ? `<form method="post"><button>${escaped(button)}</button></form>` : ""}
${warning ? `<p><small>${escaped(warning)}</small></p>` : ""}
</main>
`);
}
