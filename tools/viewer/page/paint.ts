// Painting the part of a grid that is in view, a screen pixel at a time, so a grid may be larger than any canvas.

export interface Picture {
    width: number;
    height: number;
    /** Red, green and blue for each cell. */
    pixels: Uint8Array;
    /** If there is a comparison: 1 for each cell that differs. */
    marks: Uint8Array | null;
}

const markColour = [255, 64, 160] as const;

const opaque = (red: number, green: number, blue: number) => (255 << 24) | (blue << 16) | (green << 8) | red;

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

export function paintCells(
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
