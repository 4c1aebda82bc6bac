// The dungeon's page, played as a player would, against the native dungeon.
import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { desktop, native, phone, scratchFolder, startBrowser } from "./harness.js";

const browser = await startBrowser();
after(() => browser.close());

const nativeDigest = (...words) => /digest=(\w+)/.exec(native("dungeon", ...words, "--digest"))[1];

async function open(profile, query = "") {
    const page = await profile.newPage();
    await page.goto(`/dungeon/${query}`);
    await page.waitForSelector("body:not(.loading)");
    return page;
}

async function reload(page) {
    await page.reload();
    await page.waitForSelector("body:not(.loading)");
}

const click = (within, name) => within.getByRole("button", { name, exact: true }).click();
const notice = (page, text) => page.locator("#notices p", { hasText: text }).waitFor();
const row = (page, title) =>
    page.locator("#slot-list li").filter({ has: page.getByText(title, { exact: true }) });

/** Waits for a figure of the status line. */
const status = (page, id, value) => page.locator(`#${id}`, { hasText: new RegExp(`^${value}$`) }).waitFor();

async function answer(page, label) {
    await click(page.locator("#question"), label);
    await page.waitForSelector("#slots:not([inert])", { state: "attached" });
}

async function command(page, line) {
    await page.keyboard.press(":");
    await page.keyboard.type(`${line}\n`);
    await page.keyboard.press("Escape");
}

async function digest(page) {
    await page.keyboard.press(":");
    const shown = await page.textContent("#digest");
    await page.keyboard.press("Escape");
    return shown;
}

async function saveAs(page, name, { overwrites = false } = {}) {
    await page.keyboard.press("m");
    await page.fill("#slot-name", name);
    await page.keyboard.press("Enter");
    if (overwrites) await answer(page, "Overwrite");
    await page.waitForSelector("#slots", { state: "hidden" });
    await page.waitForSelector("#saving:not(.busy)");
    await notice(page, `Saved ${name}.`);
}

async function load(page, name) {
    await page.keyboard.press("m");
    await click(row(page, name), "Load");
}

test("it saves, reloads and plays on with the native build's digest", async (t) => {
    const saves = scratchFolder(t);
    const page = await open(await browser.newProfile(t), "?seed=7");
    await page.keyboard.type("a".repeat(150));
    assert.notEqual(await page.textContent("#floor"), "The cave mouth");
    await saveAs(page, "hero");
    await page.keyboard.type("aaa");
    await page.evaluate(() => dispatchEvent(new Event("pagehide"))); // which makes an autosave
    await page.keyboard.press("m");
    await row(page, "Autosave").first().waitFor();
    await page.waitForSelector("#saving:not(.busy)");
    await reload(page);
    await status(page, "turn", 153);

    await load(page, "hero");
    assert.equal(await digest(page), nativeDigest("--seed", "7", "--saves", saves, "--bot", "150"));
    await page.keyboard.type("a".repeat(100));
    assert.equal(await digest(page), nativeDigest("--seed", "7", "--saves", saves, "--bot", "250"));
    await page.keyboard.type("zzzzzZZ");
    assert.equal(await digest(page), nativeDigest("--seed", "7", "--saves", saves, "--bot", "247"));
});

test("two tabs keep both slots, and both sides of one", async (t) => {
    const profile = await browser.newProfile(t);
    const [first, second] = [await open(profile, "?seed=1"), await open(profile, "?seed=2")];
    await command(first, "set player.gold 11");
    await command(second, "set player.gold 22");
    await Promise.all([saveAs(first, "ann"), saveAs(second, "bob")]);
    await reload(first);
    await load(first, "bob");
    await status(first, "gold", 22);
    await load(first, "ann");
    await status(first, "gold", 11);

    await saveAs(second, "ann", { overwrites: true });
    await first.keyboard.press("m");
    await click(first.locator("#slot-list li", { hasText: "ann conflict" }), "Settle");
    assert.match(await row(first, "Browser tab 2").textContent(), /22 gold/);
    await click(row(first, "Browser tab 1 (this one)"), "Keep");
    await answer(first, "Keep");
    await load(second, "ann");
    await status(second, "gold", 11);
});

test("the menu shows local times, asks before it overwrites, and restores a backup", async (t) => {
    const profile = await browser.newProfile(t, { ...desktop, timezoneId: "Asia/Tokyo", locale: "en-GB" });
    await profile.clock.setFixedTime(new Date("2031-05-17T08:30:00Z"));
    const page = await open(profile, "?seed=3");
    await saveAs(page, "hero");
    await command(page, "set player.gold 5");
    await page.keyboard.press("m");
    assert.match(await row(page, "hero").textContent(), /17 May 2031, 17:30:00/);
    await page.fill("#slot-name", "hero");
    await page.keyboard.press("Enter");
    await answer(page, "Cancel");
    assert.match(await row(page, "hero").textContent(), / 0 gold/);
    await page.keyboard.press("Escape");

    await saveAs(page, "hero", { overwrites: true });
    await page.keyboard.press("m");
    await click(row(page, "hero"), "Backups");
    await click(row(page, "Backup 1"), "Restore");
    await answer(page, "Restore");
    await status(page, "gold", 0);
    await page.keyboard.press("m");
    await click(row(page, "hero"), "Delete");
    await answer(page, "Delete");
    await row(page, "hero").waitFor({ state: "detached" });
});

test("saves go both ways between the page and the native game, and their text stays text", async (t) => {
    const saves = scratchFolder(t);
    const markup = '<img src="x">';
    const naming = `set journal.lines[2] ${JSON.stringify(markup)}`;
    const made = nativeDigest(
        "--seed",
        "5",
        "--saves",
        saves,
        "--bot",
        "60",
        "--console",
        naming,
        "--format",
        "binary",
        "--save",
        "desk",
    );
    const page = await open(await browser.newProfile(t));
    page.on("filechooser", (chooser) => chooser.setFiles(path.join(saves, "desk.cairn")));
    await page.keyboard.press("m");
    await click(page, "Bring back a download");
    await notice(page, "Brought back desk.");
    await click(row(page, "desk"), "Load");
    assert.equal(await digest(page), made);
    assert.equal(await page.textContent("#journal p:last-child"), markup);

    await page.keyboard.type("aaaaas");
    await notice(page, "Saved quicksave.");
    const played = await digest(page);
    await page.keyboard.press("m");
    const [download] = await Promise.all([
        page.waitForEvent("download"),
        click(row(page, "quicksave"), "Download"),
    ]);
    await download.saveAs(path.join(saves, download.suggestedFilename()));
    assert.equal(nativeDigest("--saves", saves, "--load", "quicksave"), played);
});

test("the console completes, and undoes what breaks the rules", async (t) => {
    const page = await open(await browser.newProfile(t), "?seed=3");
    const before = await digest(page);
    await page.keyboard.type(":get player.max");
    await page.keyboard.press("Tab");
    assert.equal((await page.inputValue("#console-line")).trim(), "get player.max_hp");
    await page.fill("#console-line", "set player.at.x 900");
    await page.keyboard.press("Enter");
    await page.waitForSelector("#console-log .fault");
    assert.equal(await page.textContent("#digest"), before);
});

test("on a phone, taps play it and nothing is off the screen", async (t) => {
    const page = await open(await browser.newProfile(t, phone), "?seed=7");
    const keyboard = await open(await browser.newProfile(t), "?seed=7");
    const tap = (name) => page.getByRole("button", { name, exact: true }).tap();
    for (const name of ["Right", "Down and left", "Wait", "Bot's turn", "Bot's turn", "Undo"])
        await tap(name);
    const map = await page.locator("#map").boundingBox();
    await page.touchscreen.tap(map.width - 2, map.y + map.height / 2);
    await keyboard.keyboard.press("ArrowRight");
    await keyboard.keyboard.type("b.aazl");
    await status(page, "turn", 5);
    assert.equal(await digest(page), await digest(keyboard));

    await tap("Save");
    await tap("Slots");
    await row(page, "quicksave").waitFor();
    const outside = await page.$$eval("button, input, dd", (elements) =>
        elements
            .filter((element) => {
                const { right, bottom } = element.getBoundingClientRect();
                return right > screen.width || bottom > screen.height;
            })
            .map((element) => element.textContent),
    );
    assert.deepEqual(outside, []);
});
