// Debian's Chromium, which can reach nothing but loopback. Suites that use it go in describeWith(BROWSER, …).
import { createRequire } from 'node:module';
import { chromium } from 'playwright-core';
import { findProgram } from './programs.ts';

export const BROWSER = ['chromium'];

export function startBrowser() {
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath: findProgram('chromium'), args });
}

/** Follows a login link in a fresh profile. `problems` gathers script errors, dialogs and breaches of the CSP. */
export async function openPage(browser, link, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, locale: 'en-GB', ...options });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('dialog', (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('console', (line) => /Content Security Policy|Trusted/i.test(line.text()) && problems.push(line.text()));
  await page.goto(link);
  if (link.includes('#login=')) {
    await page.getByRole('button', { name: /^(Log in|Show my mail)$/ }).click();
    await page.getByRole('navigation').waitFor();
  }
  return Object.assign(page, { problems });
}

/** What axe finds wrong with the page. It cannot enter the sandbox, which holds a stranger's markup anyway. */
export async function accessibilityFaults(page) {
  await page.evaluate(createRequire(import.meta.url)('axe-core').source);
  const { violations } = await page.evaluate('axe.run({ iframes: false })');
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 150)}`));
}
