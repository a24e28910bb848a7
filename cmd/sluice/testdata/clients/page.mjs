// Opens a report in Chromium, light and dark, wide and narrow. SHOTS names a folder for screenshots.
import assert from "node:assert/strict";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.mjs";

const [file, ...texts] = process.argv.slice(2);
const browser = await launch();
const backgrounds = new Set();
for (const colorScheme of ["light", "dark"]) {
  for (const width of [1280, 360]) {
    const page = await browser.newPage({ colorScheme, viewport: { width, height: 800 } });
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(file).href);
    if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/${basename(file)}-${colorScheme}-${width}.png`, fullPage: true });
    const seen = await page.evaluate(() => {
      document.querySelectorAll("details").forEach((details) => (details.open = true));
      const luminance = (colour) => {
        const [r, g, b] = colour.match(/[\d.]+/g).map((v) => (colour.startsWith("rgb") ? v / 255 : +v)).map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      const contrasts = [...document.querySelectorAll("body, .verdict, .chip, mark")].map((element) => {
        const style = getComputedStyle(element);
        const ratio = luminance(style.color) / luminance(style.backgroundColor);
        return Math.max(ratio, 1 / ratio);
      });
      return {
        text: document.body.innerText,
        overflow: document.documentElement.scrollWidth - innerWidth,
        active: document.querySelectorAll("script, img, iframe, a:not([href^='#']), [onerror]").length,
        background: getComputedStyle(document.body).backgroundColor,
        contrast: Math.min(...contrasts),
        verdictBottom: document.querySelector("#verdict").getBoundingClientRect().bottom,
      };
    });
    const where = `${colorScheme} at ${width}`;
    assert.equal(requests.length, 1, where);
    assert.equal(seen.active, 0, where);
    assert.ok(seen.overflow <= 0, `${where} scrolls sideways by ${seen.overflow}`);
    assert.ok(seen.contrast >= 4.5, `${where} has a contrast of ${seen.contrast}`);
    assert.ok(seen.verdictBottom < 400, where);
    for (const text of texts) assert.ok(seen.text.includes(text), `${where} lacks ${text}`);
    backgrounds.add(seen.background);
  }
}
assert.equal(backgrounds.size, 2);
await browser.close();
