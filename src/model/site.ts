import type { ParsedMessage } from '../mail/parse.ts';
import type { ContentScore } from './model.ts';

/** What a site has taught, over the base model. It is sent to worker threads, so it is plain data. */
export interface SiteModel {
  /** Part of the cache key, which other sites may share: it differs whenever the scores would. */
  version: string;
}

export function applySiteModel(_site: SiteModel, _message: ParsedMessage, base: ContentScore): ContentScore {
  return base;
}

/** Identifies a message for feedback. It is cached, so it may read only what `contentOf` keeps. */
export function digestOf(_message: ParsedMessage): string {
  return '';
}
