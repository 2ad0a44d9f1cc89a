// Each sample is made up, in the shape that its client gives a mail.
import { expect, test } from "vitest";
import { fileIn, readMail } from "../../../apps/bot/channels/email/mail.ts";
import { render } from "../../../apps/bot/channels/email/render.ts";
import { askIn, splitWords } from "../../../apps/bot/channels/email/words.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const part = (type, body, ...headers) => [`Content-Type: ${type}`, ...headers, "", body].join("\n");
const quoted = (type, body) => part(type, body, "Content-Transfer-Encoding: quoted-printable");
const multi = (kind, ...parts) =>
  part(
    `multipart/${kind};\n\tboundary="_${kind}_"`,
    `${parts.map((each) => `--_${kind}_\n${each}\n`).join("")}--_${kind}_--`,
  );
const picture = (name, id) =>
  part(
    `image/png; name="${name}"`,
    PNG,
    `Content-Disposition: inline; filename="${name}"`,
    `Content-ID: <${id}>`,
    "Content-Transfer-Encoding: base64",
  );
const mailOf = (subject, body, from = "Ada Lovelace <Ada@acme.example>", encoding = "utf8") =>
  Buffer.from(
    `From: ${from}\nTo: Heddle <heddle@acme.example>\nSubject: ${subject}\nMIME-Version: 1.0\n${body}\n`.replaceAll(
      "\n",
      "\r\n",
    ),
    encoding,
  );

const GMAIL_SIGNATURE = `<div><br></div><span class="gmail_signature_prefix">-- </span><br><div dir="ltr" class="gmail_signature"><div dir="ltr">Ada Lovelace<div><img src="cid:ii_logo"></div></div></div>`;

const OUTLOOK_HEAD = `<html xmlns:o=3D"urn:schemas-microsoft-com:office:office"><head><style><!-- p.MsoNormal {margin:0cm;} --></style><!--[if gte mso 9]><xml><o:shapedefaults spidmax=3D"1026" /></xml><![endif]--></head>`;
const line = (words) => `<p class=3D"MsoNormal">${words}<o:p></o:p></p>\n`;

const SAMPLES = {
  "Gmail, a reply on top with a picture and a signature": [
    mailOf(
      "Re: The build",
      multi(
        "related",
        multi(
          "alternative",
          part('text/plain; charset="UTF-8"', "Why is this\nred?\n[image: image.png]"),
          part(
            'text/html; charset="UTF-8"',
            `<div dir="ltr"><div>Why is this red?</div><div><img src="cid:ii_m7" alt="image.png"></div></div><br><div class="gmail_quote gmail_quote_container"><div dir="ltr" class="gmail_attr">On Tue, Mar 3, 2026 at 9:12\u202fAM Heddle &lt;<a href="mailto:heddle@acme.example">heddle@acme.example</a>&gt; wrote:<br></div><blockquote class="gmail_quote" style="margin:0px 0px 0px 0.8ex">EARLIER<img src="cid:ii_old"></blockquote></div>${GMAIL_SIGNATURE}`,
          ),
        ),
        picture("image.png", "ii_m7"),
        picture("old.png", "ii_old"),
        picture("logo.png", "ii_logo"),
      ),
    ),
    { own: "Why is this red?\nimage.png", subject: "The build", files: [{ name: "image.png", mimeType: "image/png" }] },
  ],
  "Gmail, plain text with a wrapped line above the quote": [
    mailOf(
      "Re: The build",
      part(
        'text/plain; charset="UTF-8"',
        "approve\n\nOn Tue, Mar 3, 2026 at 9:12 AM Heddle the Teammate <heddle@acme.example>\nwrote:\n\n> EARLIER\n>\n\n\n-- \nAda",
      ),
    ),
    { own: "approve" },
  ],
  "Gmail, a forward": [
    mailOf(
      "Fwd: Help",
      part(
        'text/html; charset="UTF-8"',
        `<div dir="ltr">File this.<br><br><div class="gmail_quote"><div dir="ltr" class="gmail_attr">---------- Forwarded message ---------<br>From: <strong class="gmail_sendername">Pat</strong> <span>&lt;<a href="mailto:pat@client.example">pat@client.example</a>&gt;</span><br>Date: Tue, Mar 3, 2026 at 9:12 AM<br>Subject: Help<br></div><br><br><div dir="ltr">EARLIER</div></div></div>`,
      ),
    ),
    { own: "File this.", isForward: true, subject: "Help" },
  ],
  "Outlook for Windows, in German and Windows-1252, with HTML only": [
    mailOf(
      "=?Windows-1252?Q?AW:_Gr=F6=DFe?=",
      multi(
        "related",
        quoted(
          'text/html; charset="Windows-1252"',
          `${OUTLOOK_HEAD}<body lang=3D"DE"><div class=3D"WordSection1">${["Was kostet das =96 in =80?", "Und f=FCr wie lan=\nge?", "&nbsp;", "Viele Gr=FC=DFe", "Ada Lovelace", 'Acme GmbH <img src=3D"cid:image001.png@01DC">', "&nbsp;"].map(line).join("")}<div style=3D"border:none;border-top:solid #E1E1E1 1.0pt">${line("<b>Von:</b> Heddle &lt;heddle@acme.example&gt;<br><b>Gesendet:</b> Dienstag, 3. M=E4rz 2026 09:12<br><b>An:</b> Ada<br><b>Betreff:</b> Re: Gr=F6=DFe")}</div>${line("EARLIER")}</div></body></html>`,
        ),
        picture("image001.png", "image001.png@01DC"),
      ),
      '"Lovelace, Ada" <ada@acme.example>',
    ),
    { own: "Was kostet das – in €?\nUnd für wie lange?", subject: "Größe", files: [] },
  ],
  "Outlook on the web": [
    mailOf(
      "Re: The build",
      part(
        'text/html; charset="iso-8859-1"',
        `<html><body dir="ltr"><div class="elementToProof">Déjà vu. Run it again.</div><div id="Signature"><div>A. L. | Engines</div></div><div id="appendonsend"></div><hr style="display:inline-block;width:98%" tabindex="-1"><div id="divRplyFwdMsg" dir="ltr"><font><b>From:</b> Heddle &lt;heddle@acme.example&gt;<br><b>Sent:</b> Tuesday, March 3, 2026 9:12 AM<br><b>To:</b> Ada</font><div>&nbsp;</div></div><div>EARLIER</div></body></html>`,
        "Content-Transfer-Encoding: 8bit",
      ),
      undefined,
      "latin1",
    ),
    { own: "Déjà vu. Run it again." },
  ],
  "Outlook, plain text": [
    mailOf(
      "RE: The build",
      part(
        'text/plain; charset="us-ascii"',
        "stop\n\nGet Outlook for iOS<https://aka.ms/o0ukef>\n\n-----Original Message-----\nFrom: Heddle <heddle@acme.example>\nSent: Tuesday, March 3, 2026 9:12 AM\n\nEARLIER",
      ),
    ),
    { own: "stop" },
  ],
  "Outlook, a forward as an attachment": [
    mailOf(
      "A mail from Pat",
      multi(
        "mixed",
        part("text/plain", "Is this real?"),
        part(
          "message/rfc822",
          `From: Pat <pat@client.example>\nSubject: Help\n${multi("related", part("text/plain", "EARLIER"), picture("shot.png", "a"))}`,
          "Content-Disposition: attachment",
        ),
      ),
    ),
    { own: "Is this real?", isForward: true, files: [{ name: "shot.png" }] },
  ],
  "Apple Mail on a phone": [
    mailOf(
      "Re: The build",
      quoted(
        "text/html;\n\tcharset=utf-8",
        `<html><body dir=3D"auto">Don=E2=80=99t merge yet.<br id=3D"lineBreakAtBeginningOfSignature"><div dir=3D"ltr">Sent from my iPhone</div><div dir=3D"ltr"><br><blockquote type=3D"cite">On 3 Mar 2026, at 09:12, Heddle &lt;heddle@acme.example&gt; wrote:<br><br></blockquote></div><blockquote type=3D"cite"><div dir=3D"ltr">=EF=BB=BFEARLIER</div></blockquote></body></html>`,
      ),
    ),
    { own: "Don’t merge yet." },
  ],
  "Apple Mail, a picture between two texts, and a forward": [
    mailOf(
      "Fwd: Help",
      multi(
        "mixed",
        part("text/plain; charset=us-ascii", "Before:\n"),
        part(
          "image/png;\n\tx-unix-mode=0644",
          PNG,
          "Content-Disposition: inline;\n\tfilename*=utf-8''Bildschirmfoto%20gro%C3%9F.png",
          "Content-Transfer-Encoding: base64",
        ),
        part(
          "text/plain; charset=us-ascii",
          "and after.\n\n> Begin forwarded message:\n> \n> From: Pat <pat@client.example>\n> Subject: Help\n> \n> EARLIER",
        ),
      ),
    ),
    {
      own: expect.stringMatching(/^Before:\s+and after\.$/),
      isForward: true,
      files: [{ name: "Bildschirmfoto groß.png" }],
    },
  ],
  "Apple Mail in ISO-2022-JP": [
    mailOf(
      "=?iso-2022-jp?B?GyRCRnxLXBsoQg==?=",
      part(
        "text/plain; charset=iso-2022-jp",
        "\x1b$BF|K\\\x1b(B?\n\n> 2026/03/03 9:12 Heddle <heddle@acme.example>:\n> \n> EARLIER",
      ),
    ),
    { own: "日本?", subject: "日本" },
  ],
  "Apple Mail, a forward in Finnish": [
    mailOf(
      "Apua",
      part(
        "text/html; charset=utf-8",
        `<body>File this.<br><div><br><blockquote type="cite"><div>Välitetty viesti alkaa:</div><br>${["Lähettäjä: </b>Pat &lt;pat@client.example&gt;", "Aihe: </b>Rikki", "Päivämäärä: </b>3. maaliskuuta 2026 klo 9.12.40 UTC+2", "Vastaanottaja: </b>ada@acme.example"].map((header) => `<div><b>${header}<br></div>`).join("")}<br><div>EARLIER</div></blockquote></div></body>`,
      ),
    ),
    { own: "File this.", isForward: true },
  ],
  "Outlook, a forward in Danish, whose prefix is a reply's in Finnish": [
    mailOf(
      "VS: Hjælp",
      part(
        "text/plain; charset=utf-8",
        "File this.\n\nFra: Pat <pat@client.example>\nDato: tirsdag, 3. marts 2026 kl. 09.12\nTil: Ada <ada@acme.example>\nEmne: Hjælp\nEARLIER",
      ),
    ),
    { own: "File this.", isForward: true },
  ],
  "Outlook, a reply to a teammate in Hungarian": [
    mailOf(
      "Re: The build",
      part(
        "text/plain; charset=utf-8",
        "stop\n\nFeladó: Grace <grace@acme.example>\nDátum: kedd, 2026. március 3. 9:12\nCímzett: Ada <ada@acme.example>\nTárgy: Re: The build\nEARLIER",
      ),
    ),
    { own: "stop" },
  ],
  "Outlook for Mac, whose plain text indents the history": [
    mailOf(
      "Re: The build",
      part(
        "text/plain; charset=utf-8",
        'approve\n\n\ufeffOn 03/03/2026, 09:12, "Heddle" <heddle@acme.example> wrote:\n\n    EARLIER\n\n    and more',
      ),
    ),
    { own: "approve" },
  ],
  "Thunderbird, a forward in Dutch, with its headers in a table": [
    mailOf(
      "Fwd: Help",
      part(
        "text/html; charset=utf-8",
        `<p>File this.</p><div class="moz-forward-container"><br>-------- Doorgestuurd bericht --------<table>${["Onderwerp: </th><td>Help", "Datum: </th><td>Tue, 3 Mar 2026 09:12:40 +0100", "Van: </th><td>Pat &lt;pat@client.example&gt;", "Aan: </th><td>ada@acme.example"].map((header) => `<tr><th>${header}</td></tr>`).join("")}</table><br>EARLIER</div>`,
      ),
    ),
    { own: "File this.", isForward: true },
  ],
  "Yahoo, a forward whose headers run on": [
    mailOf(
      "Fw: Help",
      part(
        "text/plain; charset=utf-8",
        "File this.\n   ----- Messaggio inoltrato ----- Da: Pat <pat@client.example>A: Ada <ada@acme.example>Oggetto: Help\n EARLIER",
      ),
    ),
    { own: "File this.", isForward: true },
  ],
  "Gmail, with the words typed inside the signature's box": [
    mailOf(
      "Re: The build",
      part(
        "text/html; charset=utf-8",
        `<div dir="ltr"><div class="gmail_signature"><div>Run it again.</div><div><br></div><div>Ada Lovelace</div><div>Engines</div></div></div><div>On Tue, Mar 3, 2026 at 9:12 AM Heddle wrote:</div><blockquote>EARLIER</blockquote>`,
      ),
    ),
    { own: "Run it again." },
  ],
  "Gmail, a forward with nothing but a signature above it": [
    mailOf(
      "Fwd: Help",
      part(
        "text/html; charset=utf-8",
        `<div class="gmail_signature">Ada Lovelace | Engines</div><div>---------- Forwarded message ---------</div><div>EARLIER</div>`,
      ),
    ),
    { own: "", isForward: true },
  ],
  "a flowed mail in KOI8-R": [
    mailOf(
      "Re: x",
      quoted(
        "text/plain; charset=koi8-r; format=flowed",
        "=E4=C1,=20\n=CE=C5=D4\n\n03.03.2026 09:12, Heddle:\n> EARLIER",
      ),
    ),
    { own: "Да, нет" },
  ],
};

test.each(Object.entries(SAMPLES))("%s", async (_, [source, expected]) => {
  const mail = await readMail(source);
  expect(mail).toMatchObject(expected);
  expect(mail).toMatchObject({
    from: { address: "ada@acme.example" },
    isAutomatic: false,
    isForward: "isForward" in expected,
  });
  expect(mail.history).toContain("EARLIER");
  for (const { index } of mail.files) expect((await fileIn(source, index)).toString("base64")).toBe(PNG);
});

test.each([
  "Why does this fail?\n\n> npm test\n> Error: no such file",
  "Thanks\n\nNow deploy it.",
  "Ask these to review it\nAda\nGrace\nAlan",
  "Assign it to:\n\nAda",
  "Fix it.\n\nAda\n\nPS: and the docs.",
  "Copy the row.\nFrom: the old table\nTo: the new one",
  "On Tuesday at 09:12 it printed:\n\n    Error 4711",
  "File this.\n\nReporter: pat@client.example\nSeen: 2026-03-03 09:12\nSeverity: high\nPlan: team\n\nAnd label it.",
  "On 3.3.2026 at 09:12 pat@client.example got:\n\n    Error 4711",
  "Who owns the parser, and who reviews it?\n\nGrace",
])("leaves all of %j to its author", (text) => {
  expect(splitWords(text, "Ada Lovelace")).toMatchObject({ own: text, history: "" });
});

test.each(["undisclosed-recipients:;", "Team: Leads: ada@acme.example;;", "Ada", "<>"])(
  "a mail from and to %j is still read",
  async (party) => {
    const source = Buffer.from(`From: ${party}\r\nTo: ${party}\r\n\r\nWhy?\r\n`);
    expect(await readMail(source)).toMatchObject({ own: "Why?" });
  },
);

test("Gmail's emoji reaction is no request", async () => {
  const reaction = part("text/vnd.google.email-reaction+json", '{"emoji":"👍","version":1}');
  const parts = multi("alternative", part("text/plain", "👍 Ada reacted"), reaction, part("text/html", "👍"));
  expect(await readMail(mailOf("Re: The build", parts))).toMatchObject({ isAutomatic: true });
});

test("answers between quoted lines keep those lines, which are no command", () => {
  const { own } = splitWords("On 3 Mar 2026, at 09:12, Heddle wrote:\n> Shall I stop?\nno\n\n> Anything else?");
  expect(own).toContain("> Shall I stop?\n\nno");
  expect(askIn(own, "heddle@acme.example")).toBe("no");
});

test("an answer's markup is text, and only a web address is a link", () => {
  const { html } = render(
    '<script>a</script>\n\n[b](ftp://x) ![c](https://a.example/c.png) [d](https://a.example/?"><i>)',
  );
  expect(html).not.toMatch(/<script|<img|<i>|href="ftp/);
  expect(html).toContain('<a href="https://a.example/?&#34;&#62;&#60;i&#62;">d</a>');
});
