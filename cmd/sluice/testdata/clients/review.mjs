// Uses a review in Chromium, by keyboard and by mouse. SOURCE is text of the first flagged sentence's source line, which has RIGHT where the sentence has WRONG.
// usage: review.mjs FILE SOURCE WRONG RIGHT
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.mjs";

const [file, source, wrong, right] = process.argv.slice(2);
const browser = await launch();
for (const width of [1280, 360]) {
  const page = await browser.newPage({ viewport: { width, height: 700 } });
  await page.goto(pathToFileURL(file).href);
  // These are the source lines that are lit, and that a reader can see.
  const lit = async () => {
    await page.waitForTimeout(400);
    return page.evaluate(() =>
      [...document.querySelectorAll(".line")]
        .filter((line) => getComputedStyle(line).backgroundColor !== "rgba(0, 0, 0, 0)")
        .filter((line) => {
          const box = line.getBoundingClientRect();
          return line.contains(document.elementFromPoint(box.left + 20, box.top + box.height / 2));
        })
        .map((line) => line.innerText)
        .join("\n"),
    );
  };
  const first = page.locator(".doubts a").first();
  for (const place of [first, page.locator(".document")]) {
    const [fault, own] = [place.locator("u.fault"), place.locator("ruby:has(u.fault) rt")];
    assert.deepEqual([await fault.innerText(), await own.innerText()], [wrong, right]);
    assert.ok((await own.boundingBox()).y < (await fault.boundingBox()).y, "the source's words stand above the fault");
    assert.equal(await fault.evaluate((u) => getComputedStyle(u).textDecorationLine), "underline");
  }
  assert.ok((await first.boundingBox()).y < 600, "the sentences to check are on the first screen");
  assert.equal(await lit(), "");

  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.ok((await lit()).includes(source), `at ${width}, following a doubt shows its source`);
  await page.keyboard.press("ArrowUp");
  const other = await lit();
  assert.ok(other !== "" && !other.includes(source), `at ${width}, an arrow key moves to another sentence and its source`);

  await page.locator(".document label", { hasText: wrong }).click();
  assert.ok((await lit()).includes(source), `at ${width}, a click shows the source`);
  await page.keyboard.press("Tab");
  assert.ok(await page.evaluate(() => document.activeElement.matches(".sources")), "the sources can be scrolled by keyboard");
  assert.ok((await lit()).includes(source), `at ${width}, the source stays lit`);
}
await browser.close();
