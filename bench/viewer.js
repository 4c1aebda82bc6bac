// Times the save viewer on a million objects, and prints the table of docs/performance.md. It needs the pages and
// the native tool where tests/web/harness.js looks for them:
//
//     .ci/run web && node bench/viewer.js
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { startBrowser } from "../tests/web/harness.js";
import { Viewer, writeCrowd } from "../tests/web/viewer.js";

const rounds = 3;
const folder = mkdtempSync(path.join(tmpdir(), "cairn-bench-"));
const file = writeCrowd(folder, 1_000_000, 1024);
const browser = await startBrowser();
const results = new Map();

/** In the page: notes the longest wait for a frame. */
function watchFrames() {
    let last = performance.now();
    const tick = () => {
        globalThis.longestFrame = Math.max(globalThis.longestFrame ?? 0, performance.now() - last);
        last = performance.now();
        requestAnimationFrame(tick);
    };
    tick();
}

/** In the page: the time from the last input until the text of some element matches a pattern. */
function timeUntil([selector, text]) {
    const isThere = () =>
        [...document.querySelectorAll(selector)].some((each) => each.textContent.match(text));
    let started;
    const note = (event) => (started = event.timeStamp);
    for (const type of ["keydown", "click", "input", "change", "pointermove"])
        addEventListener(type, note, true);
    globalThis.longestFrame = 0;
    globalThis.timing = new Promise((resolve) => {
        const look = () =>
            isThere()
                ? resolve([performance.now() - started, globalThis.longestFrame])
                : requestAnimationFrame(look);
        look();
    });
}

async function round() {
    const endings = [];
    const viewer = await Viewer.start(await browser.newProfile({ after: (end) => endings.push(end) }));
    const { page } = viewer;
    const search = (text) => () => page.getByRole("searchbox").fill(text);
    const open = (text) => () => page.locator(".row", { hasText: text }).first().locator(".twist").click();
    const timeAtOnce = async (name, action, selector, text) => {
        await page.evaluate(timeUntil, [selector, text]);
        await action();
        const timing = await page.evaluate(() => globalThis.timing);
        results.set(name, [...(results.get(name) ?? []), timing]);
    };
    const time = async (...step) => {
        await viewer.idle();
        await timeAtOnce(...step);
    };
    await page.evaluate(watchFrames);
    await time("Open it, to the first rows", () => viewer.choose("Open…", file), ".row", "1,000,000 items");
    await timeAtOnce(
        "Open the list straight away, while the file is checked",
        open("1,000,000 items"),
        ".row",
        "500,000 … ",
    );
    await open("500,000 … 509,999")();
    await time(
        "Open a hundred rows in the middle of the list",
        open("505,000 … 505,099"),
        ".row",
        "rat 505101",
    );
    await time("Search, to the first fifty matches", search("hp=7"), "#results .status", "50 matches");
    await time("Search all of it", search("rat 999999"), "#results .status", "1 match$");
    await time(
        "Go to that match in the tree",
        () => page.locator("#results .hit").click(),
        "#path",
        "Creature_999999.name",
    );
    await page.getByRole("searchbox").fill("");
    await time(
        "List what refers to an object",
        () => page.locator("#tree").press("ArrowUp"),
        "#referrers .status",
        "2 references$",
    );
    await viewer.tab("Map");
    await time(
        "Read the cell under the pointer",
        () => page.locator("#canvas").hover(),
        "#readout",
        "terrain=",
    );
    await viewer.goTo("Creature_999999.gold");
    await time("Edit a value", () => viewer.type("4242"), ".row", "gold4242");
    await viewer.tab("Compare");
    await time(
        "Compare it with the file as opened",
        () => viewer.click("With the file as opened"),
        "#compared",
        "1 value changed",
    );
    for (const end of endings) await end();
}

try {
    for (let count = 0; count < rounds; count++) await round();
    const median = (timings, column) => {
        const sorted = timings.map((timing) => timing[column]).sort((a, b) => a - b);
        return sorted[rounds >> 1].toFixed(0);
    };
    console.log(`The save has ${(statSync(file).size / 1e6).toFixed(1)} MB.\n`);
    console.log("| Action | Takes, ms | Longest frame, ms |\n|---|--:|--:|");
    for (const [name, timings] of results)
        console.log(`| ${name} | ${median(timings, 0)} | ${median(timings, 1)} |`);
} finally {
    await browser.close();
    rmSync(folder, { recursive: true });
}
