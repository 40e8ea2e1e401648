// Turns mail into HTML that can neither run, load nor lead anywhere. The sandbox and its policy are a second wall.

import { html as escaped } from 'hono/html';
import sanitizeHtml from 'sanitize-html';

const MAX_NESTING = 100;
const MAX_MARKED_WORDS = 100;

const STYLES = [
  ...['color', 'background', 'background-color', 'width', 'max-width', 'line-height', 'vertical-align'],
  ...['font-family', 'font-size', 'font-style', 'font-weight', 'text-align', 'text-decoration', 'border-radius'],
  ...['margin', 'padding', 'border'].flatMap((box) =>
    ['', '-top', '-right', '-bottom', '-left'].map((side) => box + side),
  ),
];
/** No function but a colour's, so no url() however it is spelt. */
const PLAIN_VALUE = /^(?:[\w\s#%.,'"-]|(?<=rgba?)\([\d\s.,%]*\))*$/i;

const PAGE_STYLE = `html{background:#fff;color:#1b1f24}body{margin:16px;font:15px/1.5 Arial,sans-serif;overflow-wrap:anywhere}
table,img,div{max-width:100%!important}pre{white-space:pre-wrap;font:inherit;margin:0}
a{color:#1f5fbf;text-decoration:underline;cursor:help}mark{background:#ffe58a;color:#1b1f24;border-radius:2px}
.image{border:1px dashed;border-radius:4px;padding:0 6px;font:12px/1.6 Arial,sans-serif;display:inline-block}
.image::before{content:attr(title)}`;

/** Gives a function that marks the words in text which is already escaped. */
function markerOf(words: string[]): (text: string) => string {
  const patterns = words
    .filter((word) => word.trim())
    .slice(0, MAX_MARKED_WORDS)
    .sort((a, b) => b.length - a.length)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '\\s+'));
  if (patterns.length === 0) return (text) => text;
  // Only cased letters bound a word, since other scripts may be written without spaces.
  const word = new RegExp(`(&#?\\w+;)|(?<![\\p{LC}\\d])(?:${patterns.join('|')})(?![\\p{LC}\\d])`, 'giu');
  return (text) => text.replace(word, (found, entity) => entity ?? `<mark>${found}</mark>`);
}

function pageOf(body: string): string {
  return `<!doctype html><html lang="und"><meta charset="utf-8"><title>Message</title><style>${PAGE_STYLE}</style><body>${body}`;
}

export function previewOfText(text: string, words: string[]): string {
  return pageOf(`<pre dir="auto">${markerOf(words)(String(escaped`${text}`))}</pre>`);
}

/** Undefined if it would be blank. `imageFor` gives a data: URL for an image that came with the message. */
export function previewOfHtml(
  html: string,
  words: string[],
  imageFor: (source: string) => string | undefined,
): string | undefined {
  const body = sanitizeHtml(html, {
    allowedTags: [...sanitizeHtml.defaults.allowedTags.filter((tag) => tag !== 'mark'), 'img', 'font', 'center'],
    nonTextTags: ['script', 'style', 'title', 'textarea', 'option', 'xmp'],
    allowedAttributes: {
      '*': ['style', 'align', 'valign', 'dir', 'width', 'bgcolor', 'colspan', 'rowspan', 'cellpadding', 'cellspacing'],
      a: ['title'],
      span: ['title'],
      font: ['color', 'face', 'size'],
      img: ['src', 'alt'],
    },
    allowedClasses: { span: ['image'] },
    allowedSchemes: ['data'],
    allowedStyles: { '*': Object.fromEntries(STYLES.map((name) => [name, [PLAIN_VALUE]])) },
    nestingLimit: MAX_NESTING,
    textFilter: markerOf(words),
    transformTags: {
      a: (tagName, { href, style = '' }) => ({ tagName, attribs: { style, title: href ?? '' } }),
      img: (tagName, { src = '', alt = '', width = '' }): sanitizeHtml.Tag => {
        const data = imageFor(src);
        if (data) return { tagName, attribs: { src: data, alt, width } };
        // Beside a textFilter, sanitize-html drops the text that a transform gives an empty tag.
        return { tagName: 'span', attribs: { class: 'image', title: alt.trim() || 'image not loaded' } };
      },
    },
  });
  return /\S/.test(body.replace(/<(?!img|span class)[^>]*>/g, '')) ? pageOf(body) : undefined;
}
