// The library in a browser, through web_game.c.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { games, launchOptions, native, scratchFolder, startBrowser, watch } from "./harness.js";

const browser = await startBrowser(games);
after(() => browser.close());

const FOLDER = "/games/small/data/saves";

async function until(what, condition) {
    for (const end = Date.now() + 30_000; !(await condition()); await sleep(10))
        assert.ok(Date.now() < end, `gave up waiting for ${what()}`);
}

class Tab {
    lines = [];

    static async open(profile) {
        const tab = new Tab();
        tab.page = await profile.newPage();
        tab.page.on("console", (message) => tab.lines.push(message.text()));
        await tab.page.goto(`${browser.url}/web_game.html`);
        tab.start = await tab.hear(/^started/);
        return tab;
    }

    async reload() {
        await this.page.reload();
        return this.hear(/^started/);
    }

    /** Runs commands with no return to the browser between them, and gives the last answer. */
    run(...commands) {
        return this.page.evaluate((commands) => {
            const at = Module._line_address();
            let answer = "";
            for (const command of commands) {
                if (answer.startsWith("error")) throw new Error(answer);
                HEAPU8.set(new TextEncoder().encode(`${command}\0`), at);
                Module._run();
                answer = new TextDecoder().decode(HEAPU8.slice(at, HEAPU8.indexOf(0, at)));
            }
            return answer;
        }, commands);
    }

    /** Waits for a line of the console, and forgets all up to it. */
    async hear(pattern) {
        const index = () => this.lines.findIndex((line) => pattern.test(line));
        await until(
            () => `${pattern} in ${JSON.stringify(this.lines)}`,
            () => index() >= 0,
        );
        return this.lines.splice(0, index() + 1).pop();
    }

    async see(command, expected) {
        let answer;
        await until(
            () => `"${expected}" from ${command}, which gives "${answer}"`,
            async () => (answer = await this.run(command)) === expected,
        );
    }

    async save(slot, gold) {
        await this.run(`gold ${gold}`, `request_save ${slot}`);
        assert.equal(await this.hear(/^storage:save_/), `storage:save_complete ${slot}`);
    }

    /** The paths that IndexedDB has. */
    stored() {
        return this.page.evaluate(async () => {
            const done = (request) =>
                new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
            const database = await done(indexedDB.open("cairn"));
            const keys = await done(database.transaction("files").objectStore("files").getAllKeys());
            database.close();
            return keys.map(([path]) => path);
        });
    }

    /** Keeps a transaction open, so that those of every tab wait. Returns what ends it. */
    async blockStore() {
        await this.page.evaluate(async () => {
            const database = await new Promise((resolve) => {
                indexedDB.open("cairn").onsuccess = (event) => resolve(event.target.result);
            });
            const files = database.transaction("files", "readwrite").objectStore("files");
            window.isBlocking = true;
            const spin = () => (window.isBlocking ? (files.count().onsuccess = spin) : database.close());
            await new Promise((resolve) => (files.count().onsuccess = () => resolve(spin())));
        });
        return () => this.page.evaluate(() => (window.isBlocking = false));
    }
}

/** A profile on disk, as a player has. Playwright's others are in memory. */
async function openProfile(t, folder) {
    return watch(t, await chromium.launchPersistentContext(folder, launchOptions()), browser.url);
}

async function setQuota(tab, quotaSize) {
    tab.session ??= await tab.page.context().newCDPSession(tab.page);
    await tab.session.send("Storage.overrideQuotaForOrigin", { origin: browser.url, quotaSize });
}

test("slots and their backups outlast the browser, file by file, and are there when main starts", async (t) => {
    const folder = scratchFolder(t);
    const profile = await openProfile(t, folder);
    const tab = await Tab.open(profile);
    assert.equal(tab.start, "started with 0 gold");
    for (let gold = 1; gold <= 5; gold++) await tab.save("hero", gold);
    await profile.close();

    const laterProfile = await openProfile(t, folder);
    const later = await Tab.open(laterProfile);
    assert.equal(later.start, "started with 5 gold");
    assert.deepEqual(
        (await later.stored()).filter((name) => !name.endsWith(".copy")),
        ["", ".2.bak", ".3.bak", ".4.bak"].map((ending) => `${FOLDER}/hero.cairn${ending}`),
    );
    await laterProfile.close();
});

test("a save is complete only once the browser has committed it, and a load waits for it", async (t) => {
    const tab = await Tab.open(await browser.newProfile(t));
    const unblock = await tab.blockStore();
    await tab.run("gold 1", "save direct", "request_save hero", "request_load hero");
    await sleep(300);
    assert.deepEqual(tab.lines, []);
    assert.equal(await tab.run("update", "busy"), "1");
    assert.equal(await tab.run("commit"), "pending");
    await unblock();
    await tab.see("busy", "0");
    assert.deepEqual(tab.lines, [
        "storage:save_complete direct",
        "storage:save_complete hero",
        "storage:load_complete hero",
    ]);
    assert.equal(await tab.run("commit"), "done");
});

test("a storage that is destroyed before the commit does not call the save complete", async (t) => {
    const tab = await Tab.open(await browser.newProfile(t));
    await tab.run("gold 4", "save hero", "open small");
    assert.match(await tab.hear(/^storage:/), /^storage:save_failed hero: .*may yet be kept/);
    await tab.see("commit", "done");
    assert.equal(await tab.reload(), "started with 4 gold");
});

test("leaving the page asks the player while a commit is pending", async (t) => {
    const profile = await browser.newProfile(t);
    const [tab, other] = [await Tab.open(profile), await Tab.open(profile)];
    await tab.page.mouse.click(5, 5); // a page that was never touched may not ask
    const unblock = await other.blockStore();
    await tab.run("save hero");
    const asked = tab.page.waitForEvent("dialog");
    await tab.page.close({ runBeforeUnload: true });
    await (await asked).dismiss();
    await unblock();
    await tab.hear(/^storage:save_complete hero/);
});

test("two tabs keep both slots, and each sees the other's", async (t) => {
    const profile = await browser.newProfile(t);
    const [first, second] = [await Tab.open(profile), await Tab.open(profile)];
    const unblock = await first.blockStore();
    await first.run("gold 1", "save ann");
    await second.run("gold 2", "save bob");
    await unblock();
    for (const tab of [first, second]) {
        await until(
            () => "both slots",
            async () => (await tab.run("list")).split(",").sort().join() === "ann,bob",
        );
        await tab.reload();
        assert.equal(await tab.run("load ann", "gold"), "1");
        assert.equal(await tab.run("load bob", "gold"), "2");
    }
});

for (const atOnce of [true, false]) {
    test(`two tabs that write one slot ${atOnce ? "at once" : "in turn"} keep both games until it is settled`, async (t) => {
        const profile = await browser.newProfile(t);
        const first = await Tab.open(profile);
        await first.save("hero", 1);
        const second = await Tab.open(profile);
        const unblock = atOnce ? await first.blockStore() : null;
        await first.run("gold 10", "save hero");
        if (!atOnce) await until(String, async () => (await second.run("check"), second.lines.length > 0));
        if (!atOnce) assert.deepEqual(second.lines, ["storage:slot_changed hero"]);
        await second.run("gold 20", "save hero");
        await unblock?.();
        await first.see("list", "hero+");
        await second.see("busy", "0");
        for (let gold = 21; gold <= 25; gold++) await second.run(`gold ${gold}`, "save hero");
        await second.see("busy", "0");

        assert.equal(await first.reload(), "started with 25 gold");
        assert.equal(await first.run("load_other_side hero", "gold"), "10");
        await first.run("settle hero");
        await second.see("list", "hero");
        assert.equal(await second.run("load hero", "gold"), "10");
    });
}

test("a tab that deletes a slot does not delete the save that another is making", async (t) => {
    const profile = await browser.newProfile(t);
    const first = await Tab.open(profile);
    await first.save("hero", 1);
    const second = await Tab.open(profile);
    const unblock = await first.blockStore();
    await first.run("gold 2", "save hero");
    await second.run("delete hero");
    await unblock();
    await second.see("busy", "0");
    assert.equal(await second.reload(), "started with 2 gold");
});

test("a page that is opened again is the same device, so starting anew is no conflict", async (t) => {
    const tab = await Tab.open(await browser.newProfile(t));
    for (let gold = 1; gold <= 4; gold++) {
        await tab.save("other", gold);
        await tab.reload();
    }
    assert.equal(await tab.run("list"), "other");
    await tab.run("delete other");
    await tab.see("busy", "0");
    assert.deepEqual(await tab.stored(), []);
});

test("a full store fails the save with the cause, and keeps what it had", async (t) => {
    const profile = await openProfile(t, scratchFolder(t));
    const tab = await Tab.open(profile);
    await setQuota(tab, 200_000);
    await tab.save("hero", 1);
    const before = await tab.stored();
    await tab.run("gold 2", "diary 400000", "request_save hero");
    assert.match(
        await tab.hear(/^storage:/),
        /^storage:save_failed hero: .*hero\.cairn: the browser's storage is full \(QuotaExceededError/,
    );
    assert.match(await tab.run("commit"), /^failed: the browser's storage is full/);

    // What follows a failed change goes back with it, or this would lose the slot.
    await tab.run("save big", "copy_hero spare", "delete hero");
    await tab.see("busy", "0");
    const lines = tab.lines.splice(0);
    assert.equal(lines.length, 3);
    assert.match(lines[0], /^warning: .*big\.cairn: a change was not kept: the browser's storage is full/);
    assert.match(lines[1], /^storage:save_failed big: /);
    assert.match(lines[2], /^warning: .*saves: a change was not kept/);
    assert.equal(await tab.run("list"), "hero");
    assert.equal(await tab.run("load hero", "gold"), "1");
    assert.deepEqual(await tab.stored(), before);

    await tab.save("hero", 3);
    assert.equal(await tab.reload(), "started with 3 gold");
    await profile.close();
});

test("a refused store fails the save with the cause", async (t) => {
    const folder = scratchFolder(t);
    const blockSiteData = { profile: { default_content_setting_values: { cookies: 2 } } };
    mkdirSync(path.join(folder, "Default"));
    writeFileSync(path.join(folder, "Default/Preferences"), JSON.stringify(blockSiteData));
    const profile = await openProfile(t, folder);
    const tab = await Tab.open(profile);
    const cause = /the browser refuses to store files \(\w+Error: .*denied/;
    assert.match(await tab.run("commit"), cause);
    assert.match(await tab.run("save_file hero.cairn"), cause);
    assert.equal(await tab.run("save_file /tmp/scratch.cairn"), "ok");
    await tab.run("request_save hero");
    assert.match(await tab.hear(/^storage:save_failed hero/), cause);
    assert.match(await tab.run("save hero"), cause);
    assert.equal(await tab.run("list"), "");
    await profile.close();
});

test("saving goes on after the player has cleared the site's data", async (t) => {
    const tab = await Tab.open(await browser.newProfile(t));
    await tab.save("old", 1);
    const session = await tab.page.context().newCDPSession(tab.page);
    await session.send("Storage.clearDataForOrigin", { origin: browser.url, storageTypes: "indexeddb" });
    await tab.see("list", "");
    await tab.save("hero", 2);
    assert.equal(await tab.reload(), "started with 2 gold");
});

test("settings and plain saves last too, except in /tmp", async (t) => {
    const tab = await Tab.open(await browser.newProfile(t));
    await tab.run("gold 1", "save_file é.cairn", "gold 2", "save_settings my/settings", "save_file /tmp/a");
    await tab.see("commit", "done");
    await tab.reload();
    assert.equal(await tab.run("load_file é.cairn", "gold"), "1");
    assert.equal(await tab.run("load_settings my/settings", "gold"), "2");
    assert.deepEqual(await tab.stored(), ["/my/settings", "/é.cairn"]);
});

test("two games of one site do not share their slots", async (t) => {
    const tab = await Tab.open(await browser.newProfile(t));
    await tab.save("hero", 1);
    assert.equal(await tab.run("open other", "list"), "");
    await tab.save("hero", 2);
    assert.equal(await tab.reload(), "started with 1 gold");
});

test("a save is downloaded and brought back, and takes no slot's place", async (t) => {
    const folder = scratchFolder(t);
    const file = (name) => path.join(folder, name);
    const tab = await Tab.open(await browser.newProfile(t));
    await tab.save("hero", 7);
    const [download] = await Promise.all([tab.page.waitForEvent("download"), tab.run("download hero")]);
    assert.equal(download.suggestedFilename(), "hero.cairn");
    await download.saveAs(file("hero.cairn"));
    assert.equal(native("cairn", "get", file("hero.cairn"), "hero.gold").trim(), "7");
    await tab.run("open other");
    await tab.save("theirs", 1);
    const [foreign] = await Promise.all([tab.page.waitForEvent("download"), tab.run("download theirs")]);
    await foreign.saveAs(file("theirs.cairn"));
    writeFileSync(file("cut.cairn"), readFileSync(file("hero.cairn")).subarray(0, -60));
    writeFileSync(file("empty.cairn"), "");

    const elsewhere = await Tab.open(await browser.newProfile(t));
    elsewhere.page.on("filechooser", () => {}); // from now, so that no dialog is missed
    await elsewhere.save("hero", 1);
    const upload = async (name) => {
        const [chooser] = await Promise.all([
            elsewhere.page.waitForEvent("filechooser"),
            elsewhere.run("upload"),
        ]);
        await chooser.setFiles(file(name));
        return elsewhere.hear(/^storage:/);
    };
    assert.equal(await upload("hero.cairn"), "storage:upload_complete hero (2)");
    assert.match(await upload("theirs.cairn"), /^storage:upload_failed : theirs\.cairn: .*"other"/);
    assert.match(await upload("cut.cairn"), /^storage:upload_failed : cut\.cairn: /);
    assert.match(await upload("empty.cairn"), /^storage:upload_failed : empty\.cairn: .*empty/);
    assert.equal(await elsewhere.reload(), "started with 1 gold");
    assert.equal(await elsewhere.run("list"), "hero (2),hero");
    assert.equal(await elsewhere.run("load hero (2)", "gold"), "7");
});
