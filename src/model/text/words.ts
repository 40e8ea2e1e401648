// Text to word hashes, without building a string. A disguised word gets the hash of the plain one, and is counted.
import { EMPTY_HASH, extendHash, hashText } from '../../mail/hash.ts';
import {
  DIGIT,
  describeCharacter,
  INVISIBLE,
  LATIN,
  LOOK_ALIKE,
  OTHER_LETTER,
  SEPARATOR,
  SINGLE,
  STYLED,
} from './characters.ts';

/** The most characters that are read at once. */
export const WINDOW = 6000;
const MIN_SPACED_LETTERS = 5;
const NUMBER = hashText('a number');
const CODE = hashText('a code');
const URL_STARTS = ['http', 'https', 'www'].map((word) => hashText(word));
const [HTTP, HTTPS, WWW] = URL_STARTS;
const DIGITS_AS_LETTERS = 'oi2eas6789';

export interface Disguises {
  invisible: number;
  styled: number;
  mixedScript: number;
  spaced: number;
}

/** A scratch buffer: what it holds lasts until the next `read`. */
export class Words {
  count = 0;
  readonly hashes = new Int32Array(WINDOW);
  readonly starts = new Int32Array(WINDOW);
  readonly ends = new Int32Array(WINDOW);
  disguises: Disguises = { invisible: 0, styled: 0, mixedScript: 0, spaced: 0 };
  private spacedLetters = 0;
  private spacedHash = 0;

  read(text: string, from = 0, to = text.length): this {
    const end = Math.min(to, from + WINDOW, text.length);
    this.count = this.spacedLetters = 0;
    this.disguises = { invisible: 0, styled: 0, mixedScript: 0, spaced: 0 };
    for (let i = from; i < end; ) {
      const code = text.codePointAt(i)!;
      const description = describeCharacter(code);
      const kind = description & 0xff;
      if (kind >= DIGIT) {
        i = this.readWord(text, i, end);
        continue;
      }
      const next = i + (code > 0xffff ? 2 : 1);
      if (kind === SINGLE) {
        this.joinSpacedLetters();
        this.add(extendHash(EMPTY_HASH, description >> 8), i, next);
      }
      i = next;
    }
    this.joinSpacedLetters();
    return this;
  }

  private readWord(text: string, start: number, end: number): number {
    let hash = EMPTY_HASH;
    let kinds = 0;
    let letters = 0;
    let digits = 0;
    let folded = 0;
    let gaps = 0;
    let gapEnd = -1;
    let i = start;
    while (i < end) {
      let code = text.charCodeAt(i);
      if (code >= 0x61 && code <= 0x7a) {
        hash = extendHash(hash, code);
        folded = code;
        kinds |= LATIN;
        letters++;
        i++;
        continue;
      }
      if (code >= 0xd800) code = text.codePointAt(i)!;
      const description = describeCharacter(code);
      const kind = description & 0xff;
      if (kind === SEPARATOR || kind === SINGLE) break;
      if (kind >= DIGIT) {
        folded = description >> 8;
        kinds |= kind;
        if (kind !== DIGIT) letters++;
        else if (++digits && folded <= 0x39) folded = DIGITS_AS_LETTERS.charCodeAt(folded - 0x30);
        // A capital I after a small letter passes for an l.
        if (code === 0x49 && text.charCodeAt(i - 1) >= 0x61 && i > start) folded = 0x6c;
        hash = extendHash(hash, folded);
      } else if (kind === INVISIBLE) {
        if (gapEnd !== i) gaps++;
        gapEnd = i + 1;
      }
      i += code > 0xffff ? 2 : 1;
    }
    if (kinds !== LATIN || gaps > 0) this.countDisguises(kinds, letters, gapEnd === i ? gaps - 1 : gaps);
    if (letters === 1 && kinds === LATIN) {
      this.addLetter(folded, start, i);
      return i;
    }
    this.joinSpacedLetters();
    if ((hash === HTTP || hash === HTTPS || hash === WWW) && text[i] !== ' ') {
      // Links are evidence of their own.
      while (i < end && text.charCodeAt(i) > 0x20 && text.charCodeAt(i) < 0x80) i++;
    } else if (letters === 0) this.add(extendHash(NUMBER, Math.min(digits, 12)), start, i);
    else this.add(digits > 2 || letters > 30 ? CODE : hash, start, i);
    return i;
  }

  private countDisguises(kinds: number, letters: number, gaps: number): void {
    if (letters < 3 || kinds & OTHER_LETTER) return;
    if (kinds & STYLED) this.disguises.styled++;
    if (kinds & LATIN && kinds & LOOK_ALIKE) this.disguises.mixedScript++;
    if (kinds & LATIN && gaps > 0) this.disguises.invisible++;
  }

  private addLetter(letter: number, start: number, end: number): void {
    if (this.spacedLetters > 0 && start - this.ends[this.count - 1]! > 1) this.joinSpacedLetters();
    this.spacedHash = extendHash(this.spacedLetters++ > 0 ? this.spacedHash : EMPTY_HASH, letter);
    this.add(extendHash(EMPTY_HASH, letter), start, end);
  }

  private joinSpacedLetters(): void {
    if (this.spacedLetters >= MIN_SPACED_LETTERS - 1) {
      const end = this.ends[this.count - 1]!;
      this.count -= this.spacedLetters;
      this.add(this.spacedHash, this.starts[this.count]!, end);
      if (this.spacedLetters >= MIN_SPACED_LETTERS) this.disguises.spaced++;
    }
    this.spacedLetters = 0;
  }

  private add(hash: number, start: number, end: number): void {
    this.hashes[this.count] = hash;
    this.starts[this.count] = start;
    this.ends[this.count++] = end;
  }
}
