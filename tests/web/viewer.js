// Using the save viewer as a person does.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { native } from "./harness.js";

export class Viewer {
    constructor(page) {
        this.page = page;
    }

    /** Waits for the sample. */
    static async start(profile) {
        const viewer = new Viewer(await profile.newPage());
        await viewer.page.goto("/");
        await viewer.page.locator("#metadata", { hasText: "lanternfall" }).waitFor({ state: "attached" });
        return viewer;
    }

    /** Waits until an element that can be seen has this text. */
    async shows(selector, text) {
        await this.page.locator(selector).filter({ hasText: text, visible: true }).first().waitFor();
    }

    async click(name) {
        await this.page.getByRole("button", { name, exact: true }).click();
    }

    async tab(name) {
        await this.page.getByRole("tab", { name }).click();
    }

    async press(...keys) {
        for (const key of keys) await this.page.keyboard.press(key);
    }

    async choose(button, file) {
        const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.click(button)]);
        await chooser.setFiles(file);
    }

    async open(file) {
        await this.choose("Open…", file);
        await this.opened(file);
    }

    /** Each file is a name, its text, and optionally the time it was written. */
    async drop(...files) {
        await this.page.evaluate((files) => {
            const dataTransfer = new DataTransfer();
            for (const [name, text, lastModified] of files)
                dataTransfer.items.add(new File([text], name, { lastModified }));
            document.body.dispatchEvent(
                new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }),
            );
        }, files);
    }

    async opened(file) {
        await this.shows("#file-name", path.basename(file));
        await this.idle();
    }

    /** Waits until the library has had nothing to do for a few frames. */
    async idle() {
        await this.page.evaluate(async () => {
            for (let calm = 0; calm < 3; calm = "busy" in document.body.dataset ? 0 : calm + 1)
                await new Promise(requestAnimationFrame);
        });
    }

    /** Waits until the value with this path is the selected one. */
    async isAt(valuePath) {
        await this.page.waitForFunction(
            (wanted) => document.querySelector(".row[aria-selected=true]")?.dataset.path === wanted,
            valuePath,
        );
    }

    async goTo(valuePath) {
        await this.page.getByRole("searchbox").fill(valuePath);
        await this.page.locator("#results .hit").filter({ hasText: valuePath }).click();
        await this.page.locator("#tree:focus").waitFor();
    }

    async type(value) {
        await this.page.getByRole("combobox", { name: "Value", exact: true }).fill(value);
        await this.press("Enter");
    }

    async set(valuePath, value) {
        await this.goTo(valuePath);
        await this.type(value);
        await this.page.locator("#tree:focus").waitFor();
    }

    /** Returns the file, which it puts in the folder under the name that the page gives it. */
    async download(folder) {
        const [download] = await Promise.all([this.page.waitForEvent("download"), this.click("Download")]);
        const file = path.join(folder, download.suggestedFilename());
        await download.saveAs(file);
        return file;
    }

    /** The map's pixels for each cell. */
    async scale() {
        await this.idle();
        return parseFloat(await this.page.locator("#zoom").textContent());
    }

    /** Moves two fingers on the map from one distance apart to another. */
    async pinch(from, to) {
        const { x, y, width, height } = await this.page.locator("#canvas").boundingBox();
        const screen = await this.page.context().newCDPSession(this.page);
        const fingers = (gap) =>
            [-1, 1].map((side) => ({ x: x + (width + side * gap) / 2, y: y + height / 2 }));
        await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(from) });
        await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(to) });
        await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    }

    /** Where a cell of a fitted map is, within the canvas. */
    async positionOf(x, y, width, height) {
        const box = await this.page.locator("#canvas").boundingBox();
        const scale = await this.scale();
        return {
            x: box.width / 2 + (x + 0.5 - width / 2) * scale,
            y: box.height / 2 + (y + 0.5 - height / 2) * scale,
        };
    }

    async colourAt(position) {
        await this.idle();
        const read = (canvas, { x, y }) => [
            ...canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3),
        ];
        return this.page.locator("#canvas").evaluate(read, position);
    }
}

/** Writes a binary save of a level that lists `count` creatures, each with the next as its target. */
export function writeCrowd(folder, count, side) {
    const row = (y) =>
        Array.from({ length: side }, (_, x) => ((x * x + y * y * 3) % 97 < 30 ? "#" : ".")).join("");
    const serials = Array.from({ length: count }, (_, at) => at + 2);
    const creature = (serial) =>
        `object Creature_${serial} type=Creature\nname="rat ${serial}"\nhp=${serial % 50}\n` +
        `at={x=${serial % side}, y=${(serial >> 10) % side}}\ntarget=Creature_${2 + ((serial - 1) % count)}\nend\n`;
    const text = `
        enum Terrain\n Floor Wall\n end
        type Tile\n terrain: Terrain as u8\n light: u8\n end
        type Point\n x: i32\n y: i32\n end
        type Creature\n name: string\n hp: i32 = 10\n gold: i32\n speed: f32 = 1\n at: Point\n target: weak Creature\n end
        type Level\n tiles: grid Tile\n creatures: list ref Creature\n end
        root level=Level_1
        object Level_1 type=Level
        tiles:{\n '#'={terrain=Wall}\n '.'={light=9}\n ${Array.from({ length: side }, (_, y) => `|${row(y)}|\n`).join("")} }
        creatures=[${serials.map((serial) => `Creature_${serial}`).join(",")}]
        end\n${serials.map(creature).join("")}`;
    const [source, file] = [path.join(folder, "crowd.txt"), path.join(folder, "crowd.cairn")];
    writeFileSync(source, text);
    native("cairn", "convert", source, file, "--to", "binary");
    return file;
}
