import { crc32, deflateRawSync, deflateSync } from "node:zlib";

export const PNG = Buffer.from("89504e470d0a1a0a0000", "hex");

/** A PDF with a page for each text. An empty one is a page with nothing but a drawing, as a scan is. */
export function pdfOf(pages: (string | Buffer)[], { isEncrypted = false } = {}) {
  const drawn = (page) =>
    Buffer.isBuffer(page) ? page : page ? `BT /F1 12 Tf 72 720 Td (${page}) Tj ET` : "0 0 99 99 re f";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ...pages.flatMap((page, index) => {
      const stream = deflateSync(Buffer.from(drawn(page), "latin1")).toString("latin1");
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> /Contents ${5 + 2 * index} 0 R >>`,
        `<< /Length ${stream.length} /Filter /FlateDecode >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${`${body.length}`.padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  // The empty password does not give these hashes, so a reader must ask for one.
  const hash = `<${"ab".repeat(32)}>`;
  const lock = `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${hash} /U ${hash} >>`;
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${isEncrypted ? lock : ""} >>`;
  return Buffer.from(`${body}${table}${trailer}\nstartxref\n${body.length}\n%%EOF`, "latin1");
}

/** A Word file. Each block is a paragraph's text, or the cells of a table's one row. */
export function wordOf(...blocks: (string | string[])[]) {
  const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;
  const table = (cells) =>
    `<w:tbl><w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("")}</w:tr></w:tbl>`;
  const body = blocks.map((block) => (Array.isArray(block) ? table(block) : paragraph(block))).join("");
  const namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
  return zipOf(
    "word/document.xml",
    Buffer.from(`<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`),
  );
}

function zipOf(name, content) {
  const packed = deflateRawSync(content);
  const short = (...values) => Buffer.from(Uint16Array.from(values).buffer);
  const long = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const facts = [short(20, 0, 8, 0, 33), long(crc32(content), packed.length, content.length), short(name.length, 0)];
  const entry = Buffer.concat([long(0x04034b50), ...facts, Buffer.from(name), packed]);
  const list = Buffer.concat([long(0x02014b50), short(20), ...facts, short(0, 0, 0), long(0, 0), Buffer.from(name)]);
  return Buffer.concat([entry, list, long(0x06054b50), short(0, 0, 1, 1), long(list.length, entry.length), short(0)]);
}
