// A picture of a grid that can be zoomed, dragged and walked over. It paints only what is in view, a screen
// pixel at a time, so a grid may be larger than any canvas.
import { byId, onClick } from "./dom.js";

export interface Picture {
    width: number;
    height: number;
    /** Red, green and blue for each cell. */
    pixels: Uint8Array;
    /** If there is a comparison: 1 for each cell that differs. */
    marks: Uint8Array | null;
}

export interface Cell {
    x: number;
    y: number;
}

export interface CanvasActions {
    pointed(cell: Cell | null): void;
    chosen(cell: Cell): void;
}

const largestScale = 96;
const zoomStep = 1.5;
const smallestRuledCell = 14;
const markColour = [255, 64, 160] as const;

const opaque = (red: number, green: number, blue: number) => (255 << 24) | (blue << 16) | (green << 8) | red;

export class GridCanvas {
    private readonly canvas = byId("canvas", HTMLCanvasElement);
    private readonly zoomLabel = byId("zoom", HTMLOutputElement);
    private picture: Picture | null = null;
    /** CSS pixels for each cell, and the cell that is in the middle. */
    private scale = 1;
    private centre = { x: 0, y: 0 };
    private isFitted = true;
    private cursor: Cell | null = null;
    private drag: { x: number; y: number; distance: number } | null = null;
    private isPaintDue = false;

    constructor(private readonly actions: CanvasActions) {
        onClick("zoom-in", () => this.zoom(zoomStep));
        onClick("zoom-out", () => this.zoom(1 / zoomStep));
        onClick("zoom-fit", () => this.fit());
        new ResizeObserver(() => (this.isFitted ? this.fit() : this.repaint())).observe(this.canvas);
        this.canvas.addEventListener("keydown", (event) => this.press(event));
        this.canvas.addEventListener("pointerdown", (event) => {
            this.canvas.setPointerCapture(event.pointerId);
            this.drag = { x: event.clientX, y: event.clientY, distance: 0 };
            this.point(this.cellAt(event));
        });
        this.canvas.addEventListener("pointermove", (event) => this.move(event));
        this.canvas.addEventListener("pointercancel", () => (this.drag = null));
        this.canvas.addEventListener("pointerup", (event) => {
            // A finger cannot hover, so its tap only points.
            const isClick = this.drag && this.drag.distance < 4 && event.pointerType !== "touch";
            if (isClick && this.cursor) actions.chosen(this.cursor);
            this.drag = null;
        });
        this.canvas.addEventListener("wheel", (event) => {
            event.preventDefault();
            this.zoom(zoomStep ** -Math.sign(event.deltaY), this.positionOf(event));
        });
    }

    focus(): void {
        this.canvas.focus();
    }

    /** The view stays as it is if the picture is of the same size. */
    show(picture: Picture | null): void {
        const isSameSize = picture?.width === this.picture?.width && picture?.height === this.picture?.height;
        this.picture = picture;
        if (!isSameSize) this.cursor = null;
        if (!isSameSize || this.isFitted) this.fit();
        this.repaint();
        this.actions.pointed(this.cursor);
    }

    private get fittingScale(): number {
        const { clientWidth, clientHeight } = this.canvas;
        if (!this.picture || !clientWidth) return 1;
        const scale = Math.min(
            clientWidth / this.picture.width,
            clientHeight / this.picture.height,
            largestScale / 2,
        );
        return scale > 4 ? Math.floor(scale) : scale;
    }

    private fit(): void {
        this.scale = this.fittingScale;
        this.centre = { x: (this.picture?.width ?? 0) / 2, y: (this.picture?.height ?? 0) / 2 };
        this.isFitted = true;
        this.repaint();
    }

    private zoom(factor: number, about: Cell = this.cursor ?? this.centre): void {
        const scale = Math.max(Math.min(this.fittingScale, 1), Math.min(this.scale * factor, largestScale));
        const kept = this.scale / scale;
        this.scale = scale;
        this.lookAt(about.x + (this.centre.x - about.x) * kept, about.y + (this.centre.y - about.y) * kept);
    }

    private lookAt(x: number, y: number): void {
        const within = (value: number, end = 0) => Math.max(0, Math.min(value, end));
        this.centre = { x: within(x, this.picture?.width), y: within(y, this.picture?.height) };
        this.isFitted = false;
        this.repaint();
    }

    /** In cells, with fractions. */
    private positionOf(event: MouseEvent): Cell {
        const box = this.canvas.getBoundingClientRect();
        return {
            x: this.centre.x + (event.clientX - box.left - box.width / 2) / this.scale,
            y: this.centre.y + (event.clientY - box.top - box.height / 2) / this.scale,
        };
    }

    private cellAt(event: MouseEvent): Cell | null {
        const { x, y } = this.positionOf(event);
        const isInside =
            this.picture && x >= 0 && y >= 0 && x < this.picture.width && y < this.picture.height;
        return isInside ? { x: Math.floor(x), y: Math.floor(y) } : null;
    }

    private point(cell: Cell | null): void {
        if (cell?.x === this.cursor?.x && cell?.y === this.cursor?.y) return;
        this.cursor = cell;
        this.repaint();
        this.actions.pointed(cell);
    }

    private move(event: PointerEvent): void {
        if (!this.drag) {
            this.point(this.cellAt(event));
            return;
        }
        const [across, down] = [event.clientX - this.drag.x, event.clientY - this.drag.y];
        this.drag = {
            x: event.clientX,
            y: event.clientY,
            distance: this.drag.distance + Math.hypot(across, down),
        };
        this.lookAt(this.centre.x - across / this.scale, this.centre.y - down / this.scale);
    }

    private step(across: number, down: number): void {
        if (!this.picture) return;
        const from = this.cursor ?? {
            x: Math.floor(this.centre.x) - across,
            y: Math.floor(this.centre.y) - down,
        };
        const x = Math.max(0, Math.min(from.x + across, this.picture.width - 1));
        const y = Math.max(0, Math.min(from.y + down, this.picture.height - 1));
        const isOutside = (offset: number, room: number) =>
            (Math.abs(offset + 0.5) + 0.5) * this.scale > room / 2 + 1;
        if (
            isOutside(x - this.centre.x, this.canvas.clientWidth) ||
            isOutside(y - this.centre.y, this.canvas.clientHeight)
        )
            this.lookAt(x, y);
        this.point({ x, y });
    }

    private press(event: KeyboardEvent): void {
        const stride = event.shiftKey ? 10 : 1;
        const actions: Record<string, () => unknown> = {
            ArrowLeft: () => this.step(-stride, 0),
            ArrowRight: () => this.step(stride, 0),
            ArrowUp: () => this.step(0, -stride),
            ArrowDown: () => this.step(0, stride),
            "+": () => this.zoom(zoomStep),
            "=": () => this.zoom(zoomStep),
            "-": () => this.zoom(1 / zoomStep),
            "0": () => this.fit(),
            Enter: () => this.cursor && this.actions.chosen(this.cursor),
        };
        const action = event.altKey || event.ctrlKey || event.metaKey ? undefined : actions[event.key];
        if (!action) return;
        event.preventDefault();
        action();
    }

    private repaint(): void {
        if (!this.isPaintDue) requestAnimationFrame(() => this.paint());
        this.isPaintDue = true;
    }

    private paint(): void {
        this.isPaintDue = false;
        const density = Math.min(devicePixelRatio, 2);
        const width = (this.canvas.width = Math.round(this.canvas.clientWidth * density));
        const height = (this.canvas.height = Math.round(this.canvas.clientHeight * density));
        const context = this.canvas.getContext("2d");
        this.zoomLabel.value = `${Number(this.scale.toPrecision(2))}×`;
        if (!context || !this.picture || !width || !height) return;
        const scale = this.scale * density;
        const left = Math.round(width / 2 - this.centre.x * scale);
        const top = Math.round(height / 2 - this.centre.y * scale);
        const image = context.createImageData(width, height);
        paintCells(image, this.picture, left, top, scale, this.scale >= smallestRuledCell);
        context.putImageData(image, 0, 0);
        if (!this.cursor) return;
        for (const [colour, thickness] of [
            ["#000", 4],
            ["#fff", 2],
        ] as const) {
            context.strokeStyle = colour;
            context.lineWidth = thickness * density;
            context.strokeRect(
                left + this.cursor.x * scale - 1,
                top + this.cursor.y * scale - 1,
                scale + 2,
                scale + 2,
            );
        }
    }
}

function colourOf({ pixels, marks }: Picture, cell: number, brightness: number): number {
    const channel = (index: 0 | 1 | 2) => {
        const own = pixels[3 * cell + index] ?? 0;
        if (!marks) return own * brightness;
        return (marks[cell] ? (own + 3 * markColour[index]) / 4 : own * 0.55) * brightness;
    };
    return opaque(channel(0), channel(1), channel(2));
}

/** Where a pixel stands for many cells, any one that differs marks it. */
function paintMarks(
    out: Uint32Array,
    width: number,
    picture: Picture,
    left: number,
    top: number,
    scale: number,
): void {
    const { marks } = picture;
    for (let cell = marks?.indexOf(1) ?? -1; marks && cell >= 0; cell = marks.indexOf(1, cell + 1)) {
        const x = Math.floor(left + (cell % picture.width) * scale);
        const y = Math.floor(top + Math.floor(cell / picture.width) * scale);
        if (x >= 0 && x < width && y >= 0) out[y * width + x] = opaque(...markColour);
    }
}

function paintCells(
    image: ImageData,
    picture: Picture,
    left: number,
    top: number,
    scale: number,
    isRuled: boolean,
): void {
    const out = new Uint32Array(image.data.buffer);
    const { width, height } = image;
    const cellOf = (pixel: number, start: number) => Math.floor((pixel - start) / scale);
    const right = Math.min(width, Math.ceil(left + picture.width * scale));
    const bottom = Math.min(height, Math.ceil(top + picture.height * scale));
    let lastRow = NaN;
    for (let y = Math.max(0, top); y < bottom; y++) {
        const row = cellOf(y, top);
        const isRule = isRuled && cellOf(y + 1, top) !== row;
        if (row === lastRow && !isRule) {
            out.copyWithin(y * width, (y - 1) * width, y * width);
            continue;
        }
        lastRow = row;
        for (let x = Math.max(0, left); x < right; x++) {
            const column = cellOf(x, left);
            const isEdge = isRule || (isRuled && cellOf(x + 1, left) !== column);
            out[y * width + x] = colourOf(picture, row * picture.width + column, isEdge ? 0.85 : 1);
        }
    }
    if (scale < 1) paintMarks(out, width, picture, left, top, scale);
}
