// A rough guess at a text's language, so that training can keep a language from becoming evidence.
import * as stopword from 'stopword';

const SCRIPTS = ['Hiragana', 'Hangul', 'Han', 'Cyrillic', 'Arabic', 'Hebrew', 'Greek', 'Thai', 'Devanagari'].map(
  (name) => [name, new RegExp(`\\p{sc=${name}}`, 'gu')],
);
const LANGUAGES = 'eng deu fra spa por ita nld pol swe dan fin ces tur ind vie'
  .split(' ')
  .map((name) => [name, new Set(stopword[name])]);

export function languageOf(text) {
  const sample = text.replace(/\s+/g, ' ').slice(0, 800).toLowerCase();
  const script = SCRIPTS.find(([, letters]) => sample.match(letters)?.length > Math.max(8, sample.length / 25));
  if (script) return script[0];
  const words = [...new Set(sample.match(/\p{L}{2,}/gu))];
  const counts = LANGUAGES.map(([name, common]) => [
    name,
    words.filter((word) => common.has(word)).length + (name === 'eng' ? 2 : 0),
  ]);
  return counts.reduce((best, each) => (each[1] > best[1] ? each : best))[0];
}
