// The differences from another save to the open one.
import { ask } from "./channel.js";
import { attempt, button, byId, counted, element, fill } from "./dom.js";
import { walkWithArrows } from "./hits.js";
import { CairnError, FindingKind, type Finding, type GridChange } from "./model.js";
import { Turns, type Save } from "./save.js";

export interface CompareActions {
    follow(path: string): Promise<void>;
    showGrid(path: string): Promise<void>;
    compared(other: Save | null, grids: GridChange[]): Promise<void>;
}

const pageSize = 200;

export class ComparePanel {
    private readonly byPlace = byId("by-place", HTMLInputElement);
    private readonly status = byId("compared", HTMLElement);
    private readonly list = byId("differences", HTMLElement);
    private readonly stop = byId("compare-stop", HTMLButtonElement);
    private readonly turns = new Turns();
    private save: Save | null = null;
    private other: { save: Save; name: string } | null = null;

    constructor(private readonly actions: CompareActions) {
        this.byPlace.addEventListener("change", () => attempt(() => this.compare()));
        this.stop.addEventListener("click", () => attempt(() => this.compareWith(null)));
        walkWithArrows(this.list);
    }

    async show(save: Save): Promise<void> {
        this.save = save;
        await this.compare();
    }

    /** It closes the other save when it has done with it. */
    async compareWith(other: { save: Save; name: string } | null): Promise<void> {
        const last = this.other;
        this.other = other;
        await Promise.all([last?.save.close(), this.compare()]);
    }

    private async compare(): Promise<void> {
        const wait = this.turns.take();
        const { save, other } = this;
        this.stop.hidden = !other;
        fill(this.list);
        fill(this.status, other && `Comparing with ${other.name}…`);
        if (!save || !other) return this.actions.compared(null, []);
        const comparison = save.whileOpen((id) =>
            ask("compare", other.save.opened.id, id, this.byPlace.checked),
        );
        const { count, grids } = await wait(comparison).catch(async (thrown: unknown) => {
            if (thrown instanceof CairnError) await this.compareWith(null);
            throw thrown;
        });
        const cells = grids.reduce((sum, grid) => sum + grid.cells.length, 0);
        const found = [count && counted(count, "value"), cells && counted(cells, "cell")]
            .filter(Boolean)
            .join(" and ");
        fill(
            this.status,
            found
                ? `${found} changed from ${other.name} to this save.`
                : `Nothing differs from ${other.name}.`,
        );
        for (const { path, cells } of grids) {
            const text = element("span", "cells", `${counted(cells.length, "cell")}: show on the map`);
            this.list.append(
                button("difference", () => this.actions.showGrid(path), element("span", "path", path), text),
            );
        }
        await Promise.all([this.listFrom(0, count, wait), this.actions.compared(other.save, grids)]);
    }

    private async listFrom(first: number, count: number, wait: ReturnType<Turns["take"]>): Promise<void> {
        const rows = (await wait(ask("listDifferences", first, pageSize))).map((finding) =>
            this.rowOf(finding),
        );
        const next = first + pageSize;
        this.list.querySelector(".more")?.remove();
        this.list.append(...rows);
        if (first) rows[0]?.focus();
        if (next < count)
            this.list.append(button("more", () => this.listFrom(next, count, wait), "Show more"));
    }

    private rowOf({ kind, path, message, before, after }: Finding): HTMLElement {
        const content = [
            element("span", "path", path),
            before !== null && element("del", "", before),
            after !== null && element("ins", "", after),
            before === null && after === null && element("span", "remark", message),
        ];
        const isGone = kind === FindingKind.Removed;
        return isGone
            ? element("div", "difference", ...content)
            : button("difference", () => this.actions.follow(path), ...content);
    }
}
