// The map, on a canvas that follows the player.
import { type Cell, Layer, type View } from "./game.js";

/** `Colour` in game.h. */
const COLOURS = ["#e9e4d8", "#f4756b", "#7fcf7a", "#e8c25f", "#74a9f5", "#d58ce6", "#6bd3d0"];
const BACKGROUND = "#0e0d0c";
const FONT = 'ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace';
const CELL_SHAPE = 1.55;
/** In CSS pixels. Between these, cells are as large as lets every row be seen. */
const NARROWEST_CELL = 17;
const WIDEST_CELL = 26;

export function colourOf(index: number): string {
    return COLOURS[index] ?? "#fff";
}

function clamp(value: number, least: number, most: number): number {
    return Math.min(most, Math.max(least, value));
}

export class MapView {
    private view: View | null = null;
    /** In the canvas's pixels. */
    private frame = { left: 0, top: 0, width: 1, height: 1 };

    constructor(private readonly canvas: HTMLCanvasElement) {
        new ResizeObserver(() => this.draw()).observe(canvas);
    }

    show(view: View): void {
        this.view = view;
        this.draw();
    }

    /** The step, of -1, 0 or 1 along each axis, that leads from the player toward a pointer. */
    stepToward(event: MouseEvent): { x: number; y: number } {
        const { left, top, width, height } = this.frame;
        const across = (event.offsetX * devicePixelRatio - left) / width - 0.5 - (this.view?.x ?? 0);
        const down = (event.offsetY * devicePixelRatio - top) / height - 0.5 - (this.view?.y ?? 0);
        const length = Math.max(Math.abs(across), Math.abs(down), 1);
        return { x: Math.round(across / length), y: Math.round(down / length) };
    }

    private layOut(view: View): void {
        const { canvas } = this;
        const fitting = canvas.clientHeight / view.height / CELL_SHAPE;
        const cell = clamp(fitting, NARROWEST_CELL, WIDEST_CELL) * devicePixelRatio;
        const [width, height] = [Math.floor(cell), Math.floor(cell * CELL_SHAPE)];
        canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
        canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
        const left = canvas.width / 2 - width * (view.x + 0.5);
        const spare = canvas.height - height * view.height;
        const top = spare >= 0 ? spare / 2 : clamp(canvas.height / 2 - height * (view.y + 0.5), spare, 0);
        this.frame = { left: Math.round(left), top: Math.round(top), width, height };
    }

    private draw(): void {
        const { view } = this;
        const pen = this.canvas.getContext("2d");
        if (!view || !pen) return;
        this.layOut(view);
        pen.textAlign = "center";
        pen.textBaseline = "middle";
        for (const cell of view.cells) this.drawCell(pen, view, cell);
    }

    private drawCell(pen: CanvasRenderingContext2D, view: View, cell: Cell): void {
        const { left, top, width, height } = this.frame;
        const [x, y] = [left + cell.x * width, top + cell.y * height];
        const distance = Math.hypot(cell.x - view.x, cell.y - view.y);
        const light = cell.isLit ? Math.max(0.72, 1 - distance / 30) : 0.48;
        const isTerrain = cell.layer === Layer.Wall || cell.layer === Layer.Floor;
        const isReversed = cell.layer === Layer.Stairs || distance === 0;

        pen.fillStyle = colourOf(isReversed ? cell.colour : view.colour);
        pen.globalAlpha = isReversed ? 0.9 : light * (cell.layer === Layer.Wall ? 0.36 : 0.1);
        pen.fillRect(x, y, width, height);

        pen.font = `${isTerrain ? "" : "bold "}${Math.round(height * 0.8)}px ${FONT}`;
        pen.fillStyle = isReversed ? BACKGROUND : colourOf(cell.colour);
        pen.globalAlpha = isTerrain ? light * (cell.layer === Layer.Wall ? 0.4 : 0.7) : 1;
        pen.fillText(cell.glyph, x + width / 2, y + height * 0.54);
    }
}
