// A picture of a grid that can be zoomed, dragged and walked over.
import { byId, onClick } from "./dom.js";
import { paintCells, type Picture } from "./paint.js";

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
/** In CSS pixels: how far a wheel scrolls for each notch, and how far a pointer may stray in a click. */
const wheelNotch = 100;
const longestClick = 4;

function distance(from: MouseEvent, to: MouseEvent): number {
    return Math.hypot(to.clientX - from.clientX, to.clientY - from.clientY);
}

export class GridCanvas {
    private readonly canvas = byId("canvas", HTMLCanvasElement);
    private readonly zoomLabel = byId("zoom", HTMLOutputElement);
    private picture: Picture | null = null;
    /** CSS pixels for each cell, and the cell that is in the middle. */
    private scale = 1;
    private centre = { x: 0, y: 0 };
    private isFitted = true;
    private cursor: Cell | null = null;
    /** The latest event of each pointer that is down, and how far they have moved. */
    private readonly pressed = new Map<number, PointerEvent>();
    private dragged = 0;
    private isPaintDue = false;

    constructor(private readonly actions: CanvasActions) {
        onClick("zoom-in", () => this.zoom(zoomStep));
        onClick("zoom-out", () => this.zoom(1 / zoomStep));
        onClick("zoom-fit", () => this.fit());
        new ResizeObserver(() => (this.isFitted ? this.fit() : this.repaint())).observe(this.canvas);
        this.canvas.addEventListener("keydown", (event) => this.press(event));
        this.canvas.addEventListener("pointerdown", (event) => {
            if (event.button !== 0) return;
            this.canvas.setPointerCapture(event.pointerId);
            this.pressed.set(event.pointerId, event);
            this.dragged = 0;
            if (event.isPrimary) this.point(this.cellAt(event));
        });
        this.canvas.addEventListener("pointermove", (event) => this.move(event));
        this.canvas.addEventListener("pointercancel", (event) => this.pressed.delete(event.pointerId));
        this.canvas.addEventListener("pointerup", (event) => {
            const isClick = this.pressed.delete(event.pointerId) && this.dragged < longestClick;
            // A finger cannot hover, so its tap only points.
            if (isClick && event.pointerType !== "touch" && this.cursor) actions.chosen(this.cursor);
        });
        this.canvas.addEventListener("wheel", (event) => {
            // A touchpad sends many small steps.
            const isInPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
            const notches = Math.max(-1, Math.min(event.deltaY / (isInPixels ? wheelNotch : 1), 1));
            event.preventDefault();
            this.zoom(zoomStep ** -notches, this.positionOf(event));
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
        const last = this.pressed.get(event.pointerId);
        if (!last) {
            this.point(this.cellAt(event));
            return;
        }
        const otherFinger = [...this.pressed.values()].find((each) => each !== last);
        this.pressed.set(event.pointerId, event);
        this.dragged += distance(last, event);
        if (otherFinger) {
            const spread = (from: PointerEvent) => Math.max(distance(from, otherFinger), 1);
            this.zoom(spread(event) / spread(last), this.positionOf(otherFinger));
        } else {
            const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
            this.lookAt(this.centre.x - across / this.scale, this.centre.y - down / this.scale);
        }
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
