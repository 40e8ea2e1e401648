// The three ways in which a draft of mail.ts is laid out.
const LINK = /\[([^\]]+)\]\((\/[^)]*)\)/g;
const BARE_LINK = /<(\/[^>]*)>/g;
const BUTTON = new RegExp(`^${LINK.source}$`);
const CODE = /^[A-Z\d ]{4,8}$/;

const directionOf = ({ language }) => (language === 'ar' ? 'rtl' : 'ltr');
const escapeHtml = (text) => text.replaceAll('&', '&amp;');

export function asText({ lines, url }) {
  return lines
    .join('\n\n')
    .replace(BARE_LINK, (_link, path) => url(path))
    .replace(LINK, (_link, label, path) => `${label} ( ${url(path)} )`)
    .replaceAll(' :: ', ':  ');
}

function inline(line, url) {
  return escapeHtml(line)
    .replace(BARE_LINK, (_link, path) => `<a href="${url(path)}">${url(path)}</a>`)
    .replace(LINK, (_link, label, path) => `<a href="${url(path)}">${label}</a>`)
    .replace(/ :: (.*)/, ': <b>$1</b>');
}

export function asSimpleHtml(draft) {
  const lines = draft.lines.map((line) => inline(line, draft.url));
  const dir = `dir="${directionOf(draft)}"`;
  return draft.pick('html', [
    `<div ${dir}>${lines.join('<div><br></div>\n')}</div>`,
    `<html><body ${dir}>\n<p>${lines.join('</p>\n<p>')}</p>\n</body></html>`,
    `<!DOCTYPE html>\n<html ${dir}><head><meta charset="${draft.charset}"></head>
<body style="font-family:Calibri,sans-serif;font-size:11pt">\n${lines.join('<br><br>\n')}\n</body></html>`,
  ]);
}

export function asTableHtml(draft) {
  const { sender, subject, lines, footer, language, pick, token, url } = draft;
  const colour = pick('colour', ['#1a73e8', '#0b7a53', '#d9480f', '#5f3dc4', '#111111']);
  const font = pick('font', ['Arial,sans-serif', 'Helvetica Neue,Helvetica,sans-serif', 'Segoe UI,Roboto,sans-serif']);
  // Some senders' mail goes through a delivery service, which rewrites its links and counts openings.
  const tracker = pick('tracker', ['', '', 'https://click.sendpost.example', 'https://links.mailrelay.example']);
  const link = (path) => (tracker ? `${tracker}/c/${token(path)}${token('click')}` : url(path));
  const table = (attributes, rows) =>
    `<table role="presentation" cellpadding="0" cellspacing="0" border="0" ${attributes}>\n${rows}\n</table>`;
  const row = (style, content) => `<tr><td style="font-family:${font};${style}">\n${content}\n</td></tr>`;

  function rowOf(line) {
    const [, label, path] = BUTTON.exec(escapeHtml(line)) ?? [];
    if (label) {
      const style = 'display:inline-block;padding:12px 28px;color:#ffffff;font-weight:bold;text-decoration:none';
      const anchor = `<a href="${link(path)}" target="_blank" style="${style}">${label}</a>`;
      return row('padding:20px 32px', table(`bgcolor="${colour}"`, row('border-radius:6px', anchor)));
    }
    if (CODE.test(line)) return row('padding:16px;font-size:32px;letter-spacing:6px;text-align:center', line);
    const [item, amount] = escapeHtml(line).split(' :: ');
    if (!amount) return row('padding:8px 32px;font-size:15px;line-height:22px;color:#333333', inline(line, link));
    const cells = `<tr><td>${item}</td><td align="right"><strong>${amount}</strong></td></tr>`;
    return row('padding:6px 32px;border-bottom:1px solid #eeeeee', table('width="100%"', cells));
  }

  const [notice, ...pages] = footer;
  const links = pages.map((page, index) => `<a href="${link(`/page/${index}`)}" style="color:#888888">${page}</a>`);
  const logo = `<img src="${url('/static/logo.png')}" width="140" alt="${escapeHtml(sender)}" style="border:0">`;
  const rows = [
    row('padding:24px 32px', `<a href="${link('/')}">${logo}</a>`),
    row('padding:0 32px', `<h1 style="font-size:22px;color:${colour}">${escapeHtml(subject)}</h1>`),
    ...lines.map(rowOf),
    row('padding:24px 32px 4px;font-size:12px;color:#888888', `${notice}<br>\n${links.join(' &middot;\n')}`),
    row('padding:0 32px 24px;font-size:12px;color:#888888', `&copy; 2026 ${escapeHtml(sender)}`),
  ];
  const card = table('width="600" align="center" class="card" bgcolor="#ffffff"', rows.join('\n'));
  const preview = `${escapeHtml(lines[0])}${pick('padding', ['', '&zwnj;&nbsp;'.repeat(30)])}`;
  return `<!DOCTYPE html>
<html lang="${language}" dir="${directionOf(draft)}"><head>
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(subject)}</title>
<style>@media (max-width:620px){.card{width:100%!important}}</style>
</head><body style="margin:0;background:#f4f5f7">
${pick('preview', ['', `<div style="display:none;max-height:0;overflow:hidden">${preview}</div>`])}
${table('width="100%"', row('padding:24px 0', card))}
${tracker && `<img src="${tracker}/o/${token('open')}.gif" width="1" height="1" alt="">`}
</body></html>`;
}
