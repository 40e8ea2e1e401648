import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadConfig, parseConfig } from '../../src/config/load.ts';
import { actionFor } from '../../src/config/thresholds.ts';

const FILE = '/etc/example/postern.yaml';
const parse = (text) => parseConfig(text, FILE);
const SHIPPED = readFileSync(new URL('../../config/postern.yaml', import.meta.url), 'utf8');

describe('a configuration', () => {
  it('is safe by default', () => {
    const config = parse('');
    expect(config.thresholds.reject).toBe('off');
    expect([config.smtp.listen.host, config.http.listen.host]).toEqual(['127.0.0.1', '127.0.0.1']);
    expect([config.milter.listen, config.scanApi.listen, config.subjectTag]).toEqual([undefined, undefined, undefined]);
  });

  it('ships with the defaults written out, and with examples that are valid', () => {
    expect(parse(SHIPPED)).toEqual(parse(''));
    const examples = parse(SHIPPED.replace(/^# (?=[a-z]\w*:( |$)| {2})/gm, ''));
    expect(examples.upstream.identity).toBe('xclient');
  });

  it.each([
    ['a BOM and CRLF', '\ufeffthresholds:\r\n  tag: 0.5\r\n  reject: off\r\n'],
    ['lines that end in CR alone', '# Ours\rthresholds:\r  tag: 0.5\r'],
    ['a number in quotes', 'thresholds: { tag: 0.5 }\nquarantine: { retentionDays: "30" }'],
    ['other spellings of off', 'thresholds: { tag: .5, reject: OFF }'],
    ['quotes', 'thresholds: { tag: "0.5", reject: false }'],
    ['empty sections', '---\nredis:\n# url: x\nthresholds:\n  tag: 0.5\n\n\nblock:\n'],
  ])('reads the same with %s', (_name, text) => {
    expect(parse(text)).toEqual(parse('thresholds:\n  tag: 0.5\n'));
  });

  it('takes paths from its own folder', () => {
    const config = parse(
      'stateDir: data\nmodel: ../m\nmilter: { listen: "unix:run/m.sock" }\nsmtp: { tls: { cert: c, key: /k } }',
    );
    expect([config.stateDir, config.model]).toEqual(['/etc/example/data', '/etc/m']);
    expect(config.milter.listen).toEqual({ path: '/etc/example/run/m.sock' });
    expect(config.smtp.tls).toEqual({ cert: '/etc/example/c', key: '/k' });
  });

  it('turns a listener off in either way', () => {
    const config = parse('smtp: off\nhttp: { listen: off }\nmilter: { listen: "[::1]:8891" }');
    expect([config.smtp.listen, config.http.listen]).toEqual([undefined, undefined]);
    expect(config.milter.listen).toEqual({ host: '::1', port: 8891 });
  });

  it('brings list entries and override keys to one form', () => {
    const config = parse(
      'block: ["*@Bücher.Example", "<A@B.example>"]\noverrides: { "@Example.TEST": { allow: x.example } }',
    );
    expect(config.block).toEqual(['xn--bcher-kva.example', 'a@b.example']);
    expect(config.overrides['example.test'].allow).toEqual(['x.example']);
  });

  it.each([
    ['mode: filter\ntresholds:\n  tag: 0.5', /line 2: tresholds is an unknown key; did you mean "thresholds"/],
    ['thresholds:\n  tag: 0.5\n  quarantaine: 0.9', /line 3: thresholds.quarantaine .* did you mean "quarantine"/],
    ['thresholds:\ntag: 0.5', /line 2: tag .*indentation: did you mean thresholds.tag/],
    ['overrides:\n  a.example:\n    blok: []', /line 3: .* did you mean "block"/],
    ['thresholds:\n  tag: 90', /line 2: thresholds.tag must be a probability .* for 90% write 0.9$/],
    ['thresholds:\n  tag: 0,9', /line 2: thresholds.tag must be a probability/],
    ['thresholds:\n  tag: true', /line 2: thresholds.tag must be a probability/],
    [
      'thresholds:\n  tag: 0.9\n  quarantine: 0.5',
      /line 2: thresholds.tag is 0.9, above quarantine \(0.5\).*lower tag/,
    ],
    ['thresholds: { tag: 0.9, quarantine: off, reject: 0.5 }', /above reject/],
    [
      'thresholds: { quarantine: 0.8 }\noverrides:\n  a.example:\n    thresholds: { tag: 0.9 }',
      /line 4: .*above quarantine/,
    ],
    ['overrides:\n  a.example: {}\n  A.example: {}', /line 3: .*repeats a.example/],
    ['block:\n  - a.example\n  - a.example, b.example', /line 3: block.1 must be one address/],
    ['block:\n  - *@a.example', /needs quotes/],
    ['smtp:\n  listen: [::1]:25', /line 2: not valid YAML.*needs quotes/],
    ['smtp:\n\tlisten: 25', /line 2: not valid YAML/],
    ['smtp: { listen: 127.0.0.1:99999 }', /smtp.listen must be host:port/],
    ['upstream: 127.0.0.1:10025', /upstream must hold keys, such as "address: /],
    ['upstream: { identity: xclient }', /line 1: upstream.address is missing/],
    ['workers: 1.5', /workers must be a whole number$/],
    ['maxMessageMB: 50MB', /maxMessageMB must be a number from/],
    ['workers: many', /^[^\n]*workers must be a number from 1 to 256$/],
    ['mode: filter\nmode: observe', /line 2: not valid YAML/],
    ['m\0o\0', /not UTF-8/],
  ])('refuses %j', (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });

  it.each([
    'redis: { url: "redis://:hush/x@a.test" }',
    'redis: { url: "redis://:hush%x@a.test" }',
    'database: { url: "postgres://u:hush#x@a.test/d" }',
  ])('refuses the URL in %j without showing its password', (text) => {
    expect(() => parse(text)).toThrow(/line 1: \w+.url is not a valid URL; in a password write/);
    expect(() => parse(text)).not.toThrow(/hush/);
  });

  it.each(['postgres://u:a%2Fb@a.test/d', 'postgres://u@/d?host=/run/postgresql', 'postgres:///d'])(
    'takes %s',
    (url) => {
      expect(parse(`database: { url: "${url}" }`).database.url).toBe(url);
    },
  );

  it('names a file that cannot be read', () => {
    expect(() => loadConfig('/nonexistent/postern.yaml')).toThrow(/cannot read the configuration file \/nonexistent/);
  });
});

it.each([
  ['{ tag: 0.5, quarantine: 0.9, reject: 1 }', ['deliver', 'tag', 'quarantine', 'reject']],
  ['{ tag: 0, quarantine: off }', ['tag', 'tag', 'tag', 'tag']],
  ['{ tag: 0.5, quarantine: 0.5, reject: 0.5 }', ['deliver', 'reject', 'reject', 'reject']],
  ['{ quarantine: 0.1 }', ['deliver', 'quarantine', 'quarantine', 'quarantine']],
])('acts from the thresholds %s upwards', (thresholds, actions) => {
  const config = parse(`thresholds: ${thresholds}`);
  expect([0, 0.5, 0.9, 1].map((probability) => actionFor(probability, config.thresholds))).toEqual(actions);
});
