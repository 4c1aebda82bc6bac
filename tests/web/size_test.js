// What a small game with storage costs a player to download.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { games, startBrowser } from "./harness.js";

const browser = await startBrowser(games);
after(() => browser.close());

test("a small game with storage is at most 200 kB of gzipped wasm, and keeps its save", async (t) => {
    const bytes = gzipSync(readFileSync(path.join(games, "small_game.wasm")), { level: 9 }).length;
    t.diagnostic(`${bytes} bytes`);
    assert.ok(bytes <= 200_000, `it has ${bytes} bytes`);

    const page = await (await browser.newProfile(t)).newPage();
    const body = '<!doctype html><link rel="icon" href="data:,"><script src="small_game.js"></script>';
    await page.route(`${browser.url}/`, (route) => route.fulfill({ contentType: "text/html", body }));
    for (const turn of [1, 2]) {
        const [line] = await Promise.all([page.waitForEvent("console"), page.goto("/")]);
        assert.equal(line.text(), `saved turn ${turn}, with a sword`);
    }
});
