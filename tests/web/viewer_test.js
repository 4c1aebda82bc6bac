import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { native, phone, root, scratchFolder, site, startBrowser } from "./harness.js";
import { Viewer, writeCrowd } from "./viewer.js";

const browser = await startBrowser();
after(() => browser.close());

const sample = path.join(root, "tools/viewer/sample.cairn");
const [mapWidth, mapHeight] = [56, 44];
const start = async (t, options) => Viewer.start(await browser.newProfile(t, options));

function written(t, name, content) {
    const file = path.join(scratchFolder(t), name);
    writeFileSync(file, content);
    return file;
}

function converted(t, name, ...options) {
    const file = path.join(scratchFolder(t), name);
    native("cairn", "convert", sample, file, ...options);
    return file;
}

test("the native dungeon loads a save that was edited in the viewer", async (t) => {
    const viewer = await start(t);
    for (const format of ["text", "binary", "json"]) {
        const [saves, downloads] = [scratchFolder(t), scratchFolder(t)];
        native(
            "dungeon",
            "--seed",
            "7",
            "--saves",
            saves,
            "--bot",
            "200",
            "--format",
            format,
            "--save",
            format,
        );
        const original = path.join(saves, `${format}.cairn`);
        await viewer.open(original);
        await viewer.shows("#metadata", new RegExp(`dungeon.*${format}`, "i"));
        await viewer.set("player.gold", "4242");
        await viewer.set("player.name", "Zoë the Bold"); // which the save inherits from the game's data
        const edited = await viewer.download(downloads);
        const answers = ["--console", "get player.gold", "--console", "get player.name"];
        assert.equal(
            native("dungeon", "--saves", downloads, "--load", format, ...answers),
            '4242\n"Zoë the Bold"\n',
        );
        assert.throws(
            () => native("cairn", "diff", original, edited),
            ({ stdout }) => stdout.trim().split("\n").length === 2,
        );
    }
});

test("the sample shows its metadata, its thumbnail and what takes its bytes", async (t) => {
    const viewer = await start(t);
    await viewer.shows("#metadata", "Wren, by the underground river");
    await viewer.shows("#metadata", "classLamplighter");
    assert.equal(await viewer.page.getByRole("img", { name: "thumbnail" }).getAttribute("width"), "32");
    const bytes = /(\d+) .* \.tiles/.exec(native("cairn", "info", sample))[1];
    await viewer.shows(
        ".usage",
        new RegExp(`^tiles1 value${bytes < 1000 ? `${bytes} B` : (bytes / 1000).toFixed(1)}`),
    );
    assert.equal(await viewer.page.locator("#banner").textContent(), "");
});

test("an encrypted, compressed save opens with its key, and stays so when edited", async (t) => {
    const digits = "0123456789abcdef".repeat(4);
    const key = written(t, "key.txt", `\uFEFF${digits.toUpperCase()}\r\n`);
    const secret = (format) =>
        converted(t, `${format}.cairn`, "--to", format, "--compress", "--encrypt", "--key-file", key);
    const viewer = await start(t);
    await viewer.choose("Open…", secret("binary"));
    for (const [typed, complaint] of [
        ["abc", "64 hexadecimal"],
        ["f".repeat(64), "does not open"],
    ]) {
        await viewer.page.locator("#key").fill(typed);
        await viewer.press("Enter");
        await viewer.shows("#key-error", complaint);
    }
    await viewer.page.locator("#key-file").setInputFiles(key);
    await viewer.opened("binary.cairn");
    for (const format of ["binary", "text", "json"]) {
        if (format !== "binary") await viewer.open(secret(format));
        await viewer.set("player.hp", "9");
        const edited = await viewer.download(scratchFolder(t));
        assert.match(
            native("cairn", "info", edited, "--key-file", key),
            new RegExp(`${format}, .*compressed, encrypted`),
        );
        assert.equal(native("cairn", "get", edited, "player.hp", "--key-file", key), "9\n");
    }
});

test("plain JSON and hand-written text keep their layout, byte order mark and line ends", async (t) => {
    const viewer = await start(t);
    const files = [
        ["old.json", '\uFEFF{ "hero":  {"bag": [ {"coins": 17} ] }}\r\n', "data.hero.bag[0].coins"],
        [
            "typed.cairn",
            "\uFEFFtype A\r\n coins: i32\r\nend\r\nroot a=A_1\r\nobject A_1\r\n coins = 17 # mine\r\nend\r\n",
            "A_1.coins",
        ],
    ];
    for (const [name, text, shownPath] of files) {
        await viewer.open(written(t, name, text));
        await viewer.page.getByRole("searchbox").fill("coins=17");
        await viewer.shows("#results .hit", `${shownPath}17`);
        await viewer.set(shownPath, "18");
        assert.equal(readFileSync(await viewer.download(scratchFolder(t)), "utf8"), text.replace("17", "18"));
    }
});

test("references are followed both ways, and changed values stand apart", async (t) => {
    const viewer = await start(t);
    const row = (valuePath) => viewer.page.locator(`.row[data-path="${valuePath}"]`).first();
    await row("Creature_2.target").locator(".followable").click();
    await viewer.shows("#referred", "Creature_8");
    assert.match(await row("Creature_8.hp").getAttribute("class"), /changed/);
    assert.match(await row("Creature_8.max_hp").getAttribute("class"), /default/);
    await viewer.shows("#referrers .status", /^2 references$/);
    await viewer.page.locator("#referrers .hit", { hasText: "Level_3.creatures[1]" }).click();
    await viewer.isAt("Level_3.creatures[1]");
    await viewer.goTo("level.way_up");
    await viewer.press("Enter");
    await viewer.isAt("camp:Camp_14");
    await viewer.shows("#referrers .hit", "Level_3.way_up");
    await viewer.page.getByLabel("Changed only").check();
    assert.equal(await row("Creature_8.max_hp").count(), 0);
    assert.equal(await row("Creature_8.hp").count(), 1);
});

test("a save is searched, edited and downloaded by keyboard, with errors in place", async (t) => {
    const viewer = await start(t);
    await viewer.press("/");
    await viewer.page.keyboard.type("SALAMANDER");
    await viewer.press("Enter");
    await viewer.isAt("Creature_11.name");
    await viewer.press("Backspace");
    await viewer.isAt("Creature_2");
    await viewer.press("ArrowDown", "ArrowDown", "Enter");
    await viewer.page.keyboard.type("70000");
    await viewer.press("Enter");
    await viewer.shows("#value-error", /70000.*i16/);
    assert.equal(await viewer.page.locator("#value:focus").getAttribute("aria-invalid"), "true");
    await viewer.press("Backspace", "Backspace", "Enter");
    await viewer.shows(".row[aria-selected=true]", "hp700");
    await viewer.page.locator("#tree:focus").waitFor();
    await viewer.press("Control+z");
    await viewer.shows(".row[aria-selected=true]", "hp17");
    const [download] = await Promise.all([
        viewer.page.waitForEvent("download"),
        viewer.press("Control+y", "Control+s"),
    ]);
    assert.equal(native("cairn", "get", await download.path(), "player.hp"), "700\n");

    await viewer.page.getByRole("tab", { name: "Overview" }).press("ArrowRight");
    await viewer.page.locator("#canvas").press("ArrowRight");
    await viewer.press("Shift+ArrowUp");
    await viewer.shows("#readout", "[28,12]");
    await viewer.press("Enter");
    await viewer.isAt("Level_3.tiles[28,12]");
});

test("a long string is edited whole, and edits are not dropped without a question", async (t) => {
    const viewer = await start(t);
    const long = "la ".repeat(200).trim();
    await viewer.set("player.name", long);
    await viewer.page.locator("#value:read-write").waitFor();
    assert.equal(await viewer.page.locator("#value").inputValue(), `"${long}"`);
    const asked = viewer.page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
    await viewer.choose("Open…", converted(t, "other.cairn", "--to", "binary"));
    await asked;
    assert.equal(
        native("cairn", "get", await viewer.download(scratchFolder(t)), "player.name"),
        `"${long}"\n`,
    );
});

test("a short list is edited whole, and nothing that the tree leaves out of it is lost", async (t) => {
    const viewer = await start(t);
    const name = "rope ".repeat(100);
    await viewer.set("camp:camp.stash[0].name", `"${name}"`);
    await viewer.goTo("camp:camp.stash");
    const whole = await viewer.page.locator("#value:read-write").inputValue();
    await viewer.type(whole.replace(/\]$/, ', {name="map"}]'));
    assert.equal(
        native("cairn", "get", await viewer.download(scratchFolder(t)), "camp:camp.stash"),
        `[{name="${name}", count=2}, {name="dried fish", count=6}, {name="map", count=1}]\n`,
    );
});

test("the map shows a property, zooms, and gives the cell under the pointer", async (t) => {
    const viewer = await start(t);
    await viewer.set("level.tiles[10,20].light", "255");
    await viewer.set("level.tiles[10,20].terrain", "Water");
    await viewer.tab("Map");
    await viewer.shows("#legend", "Lava");
    await viewer.idle();
    const position = await viewer.positionOf(10, 20, mapWidth, mapHeight);
    const [red, , blue] = await viewer.colourAt(position);
    assert.ok(blue > 2 * red);
    await viewer.page.getByLabel("Property").selectOption("light");
    await viewer.shows("#legend", "255");
    assert.deepEqual(await viewer.colourAt(position), [255, 255, 255]);
    await viewer.page.locator("#canvas").hover({ position });
    await viewer.shows(
        "#readout",
        `[10,20]${native("cairn", "get", await viewer.download(scratchFolder(t)), "level.tiles[10,20]").trim()}`,
    );
    const beside = { x: position.x + 8, y: position.y };
    assert.notDeepEqual(await viewer.colourAt(beside), [255, 255, 255]);
    await viewer.page.locator("#canvas").hover({ position });
    for (let turns = 0; turns < 3; turns++) await viewer.page.mouse.wheel(0, -100);
    assert.deepEqual(await viewer.colourAt(beside), [255, 255, 255]);
    const scale = await viewer.scale();
    for (let steps = 0; steps < 4; steps++) await viewer.page.mouse.wheel(0, 10); // as a touchpad does
    const shrinkage = (await viewer.scale()) / scale;
    assert.ok(shrinkage > 0.8 && shrinkage < 0.9, `${shrinkage}`);
});

test("two saves are compared, on the map too", async (t) => {
    const earlier = converted(t, "earlier.cairn", "--to", "binary");
    for (const change of [
        ["player.gold", "5"],
        ["level.tiles[0,0].terrain", "Lava"],
        ["level.tiles[0,0].light", "1"],
        ["level.tiles[3,1].seen", "true"],
        ["camp:camp.stash[1].count", "9"],
    ])
        native("cairn", "set", earlier, ...change);
    native("cairn", "set", earlier, "level.tiles[3,1].light", "77");
    const viewer = await start(t);
    await viewer.tab("Compare");
    await viewer.choose("With another save…", earlier);
    await viewer.shows("#compared", "2 values and 2 cells changed");
    await viewer.page.locator(".difference", { hasText: "player.gold5312" }).click();
    await viewer.isAt("Creature_2.gold");
    await viewer.page.locator(".difference", { hasText: "show on the map" }).click();
    await viewer.shows("#legend", "2 cells differ");
    await viewer.idle();
    const [changed, same] = [
        await viewer.positionOf(0, 0, mapWidth, mapHeight),
        await viewer.positionOf(1, 0, mapWidth, mapHeight),
    ];
    assert.ok((await viewer.colourAt(changed))[0] > 180 && (await viewer.colourAt(same))[0] < 100);
    await viewer.page.locator("#canvas").hover({ position: changed });
    await viewer.shows("#readout", "was {terrain=Lava, light=1");
    await viewer.set("player.gold", "5");
    await viewer.tab("Compare");
    await viewer.shows("#compared", "1 value and 2 cells changed");
    await viewer.click("With the file as opened");
    await viewer.shows(".difference", "player.gold3125");
    await viewer.choose("With another save…", written(t, "notes.txt", "buy milk\n"));
    await viewer.shows("#banner", /^notes\.txt: /);
});

test("a damaged save says what is wrong, and is salvaged", async (t) => {
    const viewer = await start(t);
    await viewer.choose("Open…", written(t, "notes.txt", "buy milk\n"));
    await viewer.shows("#banner", /notes\.txt: .*1:1/);
    await viewer.shows("#file-name", "sample.cairn");
    const whole = readFileSync(converted(t, "whole.cairn", "--to", "binary"));
    await viewer.choose("Open…", written(t, "cut.cairn", whole.subarray(0, whole.length - 30)));
    await viewer.shows("#banner", "cut.cairn");
    await viewer.click("Salvage what is intact");
    await viewer.shows("#banner", /Salvaged, with [1-9]/);
    await viewer.shows("#report", "camp");
    const salvaged = await viewer.download(scratchFolder(t));
    assert.equal(path.basename(salvaged), "cut-salvaged.cairn");
    native("cairn", "check", salvaged);
    assert.equal(native("cairn", "get", salvaged, "player.gold"), "312\n");
});

test("a salvage does not drop edits without a question", async (t) => {
    const viewer = await start(t);
    await viewer.set("player.gold", "1");
    viewer.page.once("dialog", (dialog) => dialog.accept());
    const whole = readFileSync(converted(t, "whole.cairn", "--to", "binary"));
    await viewer.choose("Open…", written(t, "cut.cairn", whole.subarray(0, whole.length - 30)));
    await viewer.shows("#banner", "cut.cairn");
    const asked = viewer.page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
    await viewer.click("Salvage what is intact");
    await asked;
    assert.equal(native("cairn", "get", await viewer.download(scratchFolder(t)), "player.gold"), "1\n");
});

test("text from a save stays text", async (t) => {
    const markup = "<b id=made>bold</b>";
    const file = path.join(scratchFolder(t), "<b id=made>.cairn");
    copyFileSync(sample, file);
    for (const place of ["player.name", "metadata:metadata.description", "metadata:metadata.fields[0].name"])
        native("cairn", "set", file, place, markup);
    const viewer = await start(t);
    await viewer.open(file);
    await viewer.page.getByRole("searchbox").fill("<b id");
    for (const selector of [".row", "#metadata dt", "#metadata dd", ".hit"])
        await viewer.shows(selector, markup);
    await viewer.tab("Compare");
    await viewer.choose("With another save…", sample);
    await viewer.shows(".difference", markup);
    await viewer.goTo("player.mood");
    await viewer.type(markup);
    await viewer.shows("#value-error", /./);
    assert.equal(await viewer.page.locator("#made").count(), 0);
});

test("a long list is reached through ranges, and a search goes on a page at a time", async (t) => {
    const viewer = await start(t);
    await viewer.open(writeCrowd(scratchFolder(t), 25_000, 64));
    await viewer.page.getByRole("searchbox").fill("rat 24999");
    await viewer.press("Enter");
    await viewer.isAt("Creature_24999.name");
    await viewer.shows(".row.range", "24,900 … 24,999");
    assert.ok((await viewer.page.getByRole("treeitem").count()) < 200);
    await viewer.page.getByRole("searchbox").fill("hp=7");
    await viewer.click("Find more");
    await viewer.shows("#results .status", /^100 matches in the first/);
    assert.equal(await viewer.page.locator("#results .hit").nth(50).textContent(), "Creature_2507.hp7");
});

test("the ranges of a large table say where they start, and its values go by their keys", async (t) => {
    const entries = Array.from({ length: 250 }, (_, at) => [`key${at}`, { count: at }]);
    const viewer = await start(t);
    await viewer.open(written(t, "table.json", JSON.stringify(Object.fromEntries(entries))));
    await viewer.press("ArrowDown", "ArrowDown");
    await viewer.shows(".row[aria-selected=true]", "100 … 199from key100");
    await viewer.goTo("data.key170.count");
    await viewer.shows("#path", "data.key170.count");
});

test("opened as a file, the page says that it needs a server", async (t) => {
    const page = await (await browser.newProfile(t)).newPage();
    await page.goto(pathToFileURL(path.join(site, "index.html")).href);
    await page.getByText("needs JavaScript, and a web server").waitFor();
});

test("of two dropped files, the older is compared with the newer", async (t) => {
    const viewer = await start(t);
    const save = (coins) => JSON.stringify({ coins });
    await viewer.drop(["old.json", save(1), 1000], ["new.json", save(2), 2000]);
    await viewer.shows("#compared", "1 value changed from old.json");
    await viewer.shows(".difference", /coins12$/);
});

test("a dropped file opens, and on a phone each panel fits the screen", async (t) => {
    const viewer = await start(t, phone);
    await viewer.drop(["dropped.cairn", readFileSync(sample, "utf8")]);
    await viewer.opened("dropped.cairn");
    for (const name of ["Objects", "Compare", "Overview", "Map"]) {
        await viewer.tab(name);
        assert.equal(
            await viewer.page.evaluate(() => document.documentElement.scrollWidth),
            phone.viewport.width,
        );
    }
    await viewer.idle();
    await viewer.page
        .locator("#canvas")
        .tap({ position: await viewer.positionOf(5, 6, mapWidth, mapHeight) });
    await viewer.click("[5,6]");
    await viewer.isAt("Level_3.tiles[5,6]");
    await viewer.shows("#path", "Level_3.tiles[5,6]");
    await viewer.tab("Map");
    const fitted = await viewer.scale();
    await viewer.pinch(40, 120);
    assert.equal(await viewer.scale(), 3 * fitted);
});
