// Opens pages in Chromium, and prints what a reader would meet as JSON.
// Usage: node look.cjs JUDGES_FOLDER CHROMIUM PAGE…
/* global document, getComputedStyle, window */
"use strict";

const { pathToFileURL } = require("node:url");

const [judges, executablePath, ...files] = process.argv.slice(2);
const { chromium } = require(`${judges}/playwright-core`);
const axe = require(`${judges}/axe-core`);

const VIEWS = [
  { colorScheme: "light", viewport: { width: 1280, height: 800 } },
  { colorScheme: "dark", viewport: { width: 320, height: 640 } },
];

async function open(browser, file, options, faults) {
  const url = pathToFileURL(file).href;
  const page = await browser.newPage(options);
  page.setDefaultTimeout(0);
  page.on("request", (it) => it.url().startsWith(url) || faults.push(`request ${it.url()}`));
  page.on("console", (it) => faults.push(`console ${it.text()}`));
  page.on("dialog", (it) => faults.push(`dialog ${it.message()}`) && it.dismiss());
  await page.goto(url);
  return page;
}

async function faultsOf(page) {
  await page.evaluate(() => document.querySelectorAll("details").forEach((it) => (it.open = true)));
  const faults = await page.evaluate(() => {
    const links = [...document.links].map((it) => it.getAttribute("href"));
    const { scrollWidth, clientWidth } = document.documentElement;
    // A card clips what is too wide for it, so that would not show in the page's width.
    const clipped = [...document.querySelectorAll(".card")].filter(
      (it) => it.scrollWidth > it.clientWidth + 1,
    );
    return [
      ...links.filter((it) => !document.getElementById(it.slice(1))).map((it) => `link ${it}`),
      ...[...document.querySelectorAll("script, img, iframe")].map((it) => it.outerHTML),
      ...clipped.map((it) => `clipped ${it.innerText.slice(0, 40)}`),
      ...(scrollWidth > clientWidth ? [`${scrollWidth} wide in ${clientWidth}`] : []),
    ];
  });
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  return [...faults, ...violations.map((it) => `${it.id} ${it.nodes[0].html}`)];
}

async function look(browser, file) {
  const seen = { faults: [], backgrounds: [] };
  for (const view of VIEWS) {
    const page = await open(browser, file, view, seen.faults);
    seen.faults.push(...(await faultsOf(page)));
    seen.backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    await page.close();
  }
  const page = await open(browser, file, { javaScriptEnabled: false }, seen.faults);
  const texts = (selector) => page.locator(selector).allInnerTexts();
  seen.heading = (await texts("h1"))[0];
  seen.text = (await texts("body"))[0];
  seen.rows = await texts(".diff tbody tr");
  seen.charts = await page.getByRole("img").evaluateAll((all) => all.map((it) => it.ariaLabel));
  await page.locator(".all > summary").press("Enter");
  seen.unfolded = (await texts(".all"))[0];
  await page.close();
  return seen;
}

(async () => {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  const pages = [];
  for (const file of files) pages.push(await look(browser, file));
  await browser.close();
  console.log(JSON.stringify(pages));
})();
