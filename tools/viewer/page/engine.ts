// What the worker does for the page. A save goes by a number that is never used again.
import { failure, only, type Answer, type Library } from "./library.js";
import { QueryKind } from "./model.js";
import type { Bytes, Comparison, Finding, Info, Page, Query, SaveFile, Usage } from "./model.js";

export interface Opened {
    id: number;
    info: Info;
    packages: string[];
    warnings: string[];
}

export interface Rewritten {
    content: Blob;
    findings: Finding[];
    warnings: string[];
}

const longestValue = 100_000;

/** Splits the path of a difference at its first cell, passing over keys in quotes. */
const pathIntoCell = /^((?:[^"]|"(?:[^"\\]|\\.)*")*?)\[(\d+),(\d+)\]/;

async function bytesOf(file: SaveFile): Promise<[Bytes, number, Bytes | null]> {
    const bytes = new Uint8Array(await file.content.arrayBuffer());
    return [bytes, bytes.length, file.key];
}

export class Engine {
    private readonly addresses = new Map<number, number>();
    private lastId = 0;
    /** Of the last comparison. They can be millions, so the page asks for a few at a time. */
    private differences: Finding[] = [];

    constructor(private readonly library: Library) {}

    async open(file: SaveFile): Promise<Opened> {
        const answer = this.library.call("open", ...(await bytesOf(file)));
        const info = only(answer.saves);
        this.addresses.set(++this.lastId, info.address);
        const packages = answer.packages.map(({ name }) => name);
        return { id: this.lastId, info, packages, warnings: answer.warnings.map(({ message }) => message) };
    }

    close(id: number): void {
        this.library.call("close", this.addressOf(id));
        this.addresses.delete(id);
    }

    async check(file: SaveFile): Promise<Finding[]> {
        return (await this.survey("check", file)).findings.slice(0, 100);
    }

    async usage(file: SaveFile): Promise<Usage[]> {
        return (await this.survey("usage", file)).usages;
    }

    query(id: number, query: Query): Page {
        const { kind, subject, bookmark = null, first = 0, most = 0, effort = 0, withBytes = false } = query;
        const save = this.addressOf(id);
        const answer = this.library.call(
            "query",
            save,
            kind,
            subject,
            bookmark,
            first,
            most,
            effort,
            withBytes,
        );
        return { ...only(answer.cursors), nodes: answer.nodes };
    }

    /** Null if it is too long to edit in a box. */
    get(id: number, path: string): string | null {
        const { bytes } = only(this.library.call("get", this.addressOf(id), path).buffers);
        return bytes.length > longestValue ? null : new TextDecoder().decode(bytes);
    }

    draw(id: number, path: string): Bytes {
        return only(this.library.call("draw", this.addressOf(id), path).buffers).bytes;
    }

    async edit(file: SaveFile, path: string, value: string): Promise<Rewritten> {
        return this.rewrite("edit", file, path, value);
    }

    async salvage(file: SaveFile): Promise<Rewritten> {
        return this.rewrite("salvage", file);
    }

    compare(before: number, after: number, byPlace: boolean): Comparison {
        this.differences = [];
        const { findings } = this.library.call(
            "diff",
            this.addressOf(before),
            this.addressOf(after),
            byPlace,
        );
        const grids = new Map<string, { path: string; width: number; cells: number[] } | null>();
        for (const finding of findings) {
            const [, path, x, y] = (finding.path.includes(",") && pathIntoCell.exec(finding.path)) || [];
            if (path !== undefined && !grids.has(path)) grids.set(path, this.findGrid(after, path));
            const grid = path === undefined ? null : grids.get(path);
            const cell = Number(y) * (grid?.width ?? 0) + Number(x);
            if (!grid) this.differences.push(finding);
            else if (grid.cells.at(-1) !== cell) grid.cells.push(cell);
        }
        const changes = [...grids.values()].filter((grid) => grid !== null);
        return {
            count: this.differences.length,
            grids: changes.map(({ path, cells }) => ({ path, cells: Uint32Array.from(cells) })),
        };
    }

    listDifferences(first: number, most: number): Finding[] {
        return this.differences.slice(first, first + most);
    }

    private findGrid(id: number, subject: string): { path: string; width: number; cells: number[] } | null {
        try {
            const { path, width } = only(this.query(id, { kind: QueryKind.Value, subject }).nodes);
            return width ? { path, width, cells: [] } : null;
        } catch {
            return null; // Its cells are then listed one by one.
        }
    }

    private async survey(name: "check" | "usage", file: SaveFile): Promise<Answer> {
        const { id } = await this.open(file);
        try {
            return this.library.call(name, this.addressOf(id));
        } finally {
            this.close(id);
        }
    }

    private async rewrite(name: "edit" | "salvage", file: SaveFile, ...texts: string[]): Promise<Rewritten> {
        const answer = this.library.call(name, ...(await bytesOf(file)), ...texts);
        return {
            content: new Blob([only(answer.buffers).bytes]),
            findings: answer.findings,
            warnings: answer.warnings.map(({ message }) => message),
        };
    }

    private addressOf(id: number): number {
        const address = this.addresses.get(id);
        if (address === undefined) throw failure("that save is closed");
        return address;
    }
}
