// What each character is to the tokeniser, worked out the first time that it is met.

export const SEPARATOR = 1;
/** Takes no room on the page. */
export const INVISIBLE = 2;
/** An accent, a soft hyphen or an apostrophe: skipped, and no disguise. */
const SILENT = 3;
/** A token by itself: a sign, an emoji, or a character of a script without spaces. */
export const SINGLE = 4;
// The kinds that words are made of are bits, so that a word can collect them.
export const DIGIT = 8;
export const LATIN = 16;
/** A Latin letter in a mathematical, circled or small-capital dress. */
export const STYLED = 32;
/** A Cyrillic, Greek or other letter that passes for a Latin one. */
export const LOOK_ALIKE = 64;
export const OTHER_LETTER = 128;

const LOOK_ALIKES = pairs('аaвbеeкkмmнhоoрpсcтtуyхxіiјjѕsԁdԛqԝwһhӏlαaβbεeηnιiκkνvοoρpτtυuχxωwօoսuոnհh');
const STYLED_LETTERS = pairs('ɑaᴀaʙbᴄcᴅdᴇeɢgɡgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpʀrᴛtᴜuᴠvᴡwʏyᴢz');
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]/u;

function pairs(text: string): Map<string, string> {
  return new Map(text.match(/../g)!.map((pair) => [pair[0]!, pair[1]!]));
}

function classify(character: string): [kind: number, folded: string] {
  if (/[\p{Script=Inherited}\u00ad'’]/u.test(character) && !/[\u034f\u200c\u200d]/.test(character))
    return [SILENT, ' '];
  if (/\p{Default_Ignorable_Code_Point}/u.test(character)) return [INVISIBLE, ' '];
  const plain = character.normalize('NFKC').toLowerCase();
  if (UNSPACED.test(character) || /[\p{Sc}%!?]/u.test(plain)) return [SINGLE, plain];
  if (/^\p{Nd}$/u.test(plain)) return [DIGIT, plain];
  if (/^[a-z]$/.test(plain) && /[\u2100-\u24ff\u{1d400}-\u{1f1ff}]/u.test(character) && character !== 'ℹ')
    return [STYLED, plain];
  if (/\p{Extended_Pictographic}/u.test(character)) return [SINGLE, character];
  if (!/[\p{L}\p{M}]/u.test(character)) return [SEPARATOR, ' '];
  const base = plain.normalize('NFD')[0]!;
  if (STYLED_LETTERS.has(base)) return [STYLED, STYLED_LETTERS.get(base)!];
  if (LOOK_ALIKES.has(base)) return [LOOK_ALIKE, LOOK_ALIKES.get(base)!];
  return [/\p{sc=Latin}/u.test(base) ? LATIN : OTHER_LETTER, base];
}

const table = new Int32Array(0x20000);

/** The kind in the low byte, and above it the code of the plain lower-case character that this one stands for. */
export function describeCharacter(code: number): number {
  if (code >= table.length) return code >= 0xe0000 ? INVISIBLE : SINGLE | (code << 8);
  return table[code] || learnCharacter(code);
}

function learnCharacter(code: number): number {
  const [kind, folded] = classify(String.fromCodePoint(code));
  table[code] = kind | (folded.codePointAt(0)! << 8);
  return table[code];
}

/** The words of a name or subject as plain lower-case strings. Look-alike letters come out as Latin ones. */
export function plainWords(text: string): string[] {
  let plain = '';
  for (const character of text) {
    const description = describeCharacter(character.codePointAt(0)!);
    const kind = description & 0xff;
    if (kind >= DIGIT) plain += String.fromCodePoint(description >> 8);
    else if (kind === SEPARATOR || kind === SINGLE) plain += ' ';
  }
  return plain.split(' ').filter(Boolean);
}
