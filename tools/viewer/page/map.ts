// The map: choosing a grid and a property, and saying what is in a cell.
import { GridCanvas, type Cell } from "./canvas.js";
import { ask } from "./channel.js";
import { attempt, button, byId, counted, element, fill } from "./dom.js";
import { cellPath, Kind, QueryKind, type GridChange, type SaveNode } from "./model.js";
import type { Picture } from "./paint.js";
import { Turns, type Save } from "./save.js";

/** More can still be shown from the tree. */
const mostGrids = 200;
const mostLayers = 200;
const mostColoursInLegend = 16;

/** The first cell of each colour; none if there are too many to tell apart. */
function firstCellsByColour({ pixels }: Picture): Map<number, number> {
    const cells = new Map<number, number>();
    for (let at = 0, last = -1; at < pixels.length; at += 3) {
        const colour = ((pixels[at] ?? 0) << 16) | ((pixels[at + 1] ?? 0) << 8) | (pixels[at + 2] ?? 0);
        if (colour !== last && !cells.has(colour)) cells.set(colour, at / 3);
        if (cells.size > mostColoursInLegend) return new Map();
        last = colour;
    }
    return cells;
}

export class MapPanel {
    private readonly panel = byId("map", HTMLElement);
    private readonly gridChoice = byId("grid", HTMLSelectElement);
    private readonly layerChoice = byId("layer", HTMLSelectElement);
    private readonly legend = byId("legend", HTMLElement);
    private readonly readout = byId("readout", HTMLElement);
    private readonly canvas: GridCanvas;
    private readonly drawings = new Turns();
    private readonly readings = new Turns();
    private save: Save | null = null;
    private grids: SaveNode[] = [];
    private grid: SaveNode | null = null;
    private other: Save | null = null;
    private changes: GridChange[] = [];
    private marks: Uint8Array | null = null;

    constructor(private readonly follow: (path: string) => Promise<void>) {
        this.canvas = new GridCanvas({
            pointed: (cell) => attempt(() => this.read(cell)),
            chosen: ({ x, y }) => attempt(() => this.grid && follow(cellPath(this.grid, x, y))),
        });
        this.gridChoice.addEventListener("change", () => attempt(() => this.draw()));
        this.layerChoice.addEventListener("change", () => attempt(() => this.draw()));
    }

    /** Keeps to the same grid and property if the save has them. */
    async show(save: Save): Promise<void> {
        const grids: SaveNode[] = [];
        this.save = save;
        for await (const page of save.search({ kind: QueryKind.Grids, subject: null }, mostGrids))
            grids.push(...page.nodes.filter((node) => node.package !== "metadata"));
        this.grids = grids;
        const kept = this.grid && (await save.find(this.grid.path));
        await this.choose(kept?.width ? kept : grids[0]);
    }

    async showGrid(path: string): Promise<void> {
        await this.choose((await this.save?.find(path)) ?? undefined);
        this.canvas.focus();
    }

    async compareWith(other: Save | null, changes: GridChange[]): Promise<void> {
        this.other = other;
        this.changes = changes;
        await this.draw();
    }

    private async choose(grid: SaveNode | undefined): Promise<void> {
        if (grid && !this.grids.some(({ path }) => path === grid.path)) this.grids.push(grid);
        fill(
            this.gridChoice,
            ...this.grids.map(
                (each) => new Option(`${each.path} (${each.width} × ${each.height})`, each.path),
            ),
        );
        this.gridChoice.value = grid?.path ?? "";
        await this.draw();
    }

    private offerLayers(layers: SaveNode[]): SaveNode | undefined {
        const isCategory = ({ kind }: SaveNode) => kind === Kind.Enum || kind === Kind.Key;
        const layer =
            layers.find(({ name }) => name === this.layerChoice.value) ??
            layers.find(isCategory) ??
            layers[0];
        fill(
            this.layerChoice,
            ...layers.map(({ name }) => new Option(name.replace(/^\./, "") || "value", name)),
        );
        this.layerChoice.value = layer?.name ?? "";
        return layer;
    }

    private async draw(): Promise<void> {
        const wait = this.drawings.take();
        const { save } = this;
        const grid = this.grids.find(({ path }) => path === this.gridChoice.value) ?? null;
        this.panel.classList.toggle("empty", !grid);
        if (!save || !grid) {
            this.grid = null;
            this.canvas.show(null);
            return;
        }
        const layers = await wait(
            save.query({ kind: QueryKind.Layers, subject: grid.path, most: mostLayers }),
        );
        const layer = this.offerLayers(layers.nodes);
        const pixels = layer
            ? await wait(save.whileOpen((id) => ask("draw", id, layer.path)))
            : new Uint8Array();
        const changed = this.changes.find(({ path }) => path === grid.path)?.cells ?? [];
        this.marks = this.other && changed.length ? new Uint8Array(grid.partCount) : null;
        for (const cell of changed) this.marks?.fill(1, cell, cell + 1);
        this.grid = grid;
        const picture = { width: grid.width, height: grid.height, pixels, marks: this.marks };
        this.canvas.show(picture);
        const entries = layer ? await wait(this.legendOf(save, grid, layer, picture)) : [];
        const differences = counted(changed.length, "cell differs", "cells differ");
        fill(this.legend, this.other && element("li", "differs", element("i"), differences), ...entries);
    }

    private async legendOf(
        save: Save,
        grid: SaveNode,
        layer: SaveNode,
        picture: Picture,
    ): Promise<HTMLElement[]> {
        const colours = [...firstCellsByColour(picture)];
        const isNumber = layer.kind === Kind.Integer || layer.kind === Kind.Float;
        if (isNumber && !colours.length) return [element("li", "ramp", "lowest", element("i"), "highest")];
        if (isNumber) colours.sort(([a], [b]) => a - b);
        return Promise.all(
            colours.map(async ([colour, cell]) => {
                const node = await save.find(
                    cellPath(grid, cell % grid.width, Math.floor(cell / grid.width)) + layer.name,
                );
                const swatch = element("i");
                swatch.style.background = `#${colour.toString(16).padStart(6, "0")}`;
                return element("li", "", swatch, node?.value ?? "");
            }),
        );
    }

    private async read(cell: Cell | null): Promise<void> {
        const wait = this.readings.take();
        const { save, grid } = this;
        if (!save || !grid || !cell) {
            fill(this.readout, element("span", "remark", "Point at a cell to see its value."));
            return;
        }
        const path = cellPath(grid, cell.x, cell.y);
        const now = await wait(save.find(path));
        const differs = this.marks?.[cell.y * grid.width + cell.x];
        const before = differs && this.other ? await wait(this.other.find(path)) : null;
        fill(
            this.readout,
            button("link", () => this.follow(path), `[${cell.x},${cell.y}]`),
            element("span", "value", now?.value ?? ""),
            before && element("span", "before", `was ${before.value}`),
        );
    }
}
