// The rows of the tree, which are fetched as they are opened. No row has more than a hundred children: a longer
// list is divided into ranges, and those into ranges, so that the page never holds much of a large save.
import { QueryKind, Role, type SaveNode } from "./model.js";
import type { Save } from "./save.js";
import { nameOf } from "./values.js";

const mostChildren = 100;

/** Some of a list of rows, and the length of all of it. */
type Source = (parent: Row, first: number, most: number) => Promise<{ rows: Row[]; total: number }>;

export type Subject =
    | { sort: "node"; node: SaveNode }
    | { sort: "package" | "objects"; name: string }
    | { sort: "range"; first: number; count: number; firstName: string | null }
    | { sort: "save" };

export class Row {
    children: Row[] | null = null;
    isOpen = false;
    /** Of the list that its children come from, once that is known. */
    total: number | null = null;
    readonly depth: number;

    constructor(
        readonly parent: Row | null,
        /** Its place in the list that it comes from. */
        readonly index: number,
        readonly subject: Subject,
        private readonly source: Source | null,
    ) {
        this.depth = parent ? parent.depth + 1 : 0;
    }

    get node(): SaveNode | null {
        return this.subject.sort === "node" ? this.subject.node : null;
    }

    get canOpen(): boolean {
        return this.source !== null;
    }

    /** What finds it again among its siblings in an edited save. */
    get key(): string {
        return this.node?.name ?? `${this.subject.sort} ${this.index}`;
    }

    async open(): Promise<Row[]> {
        const children = this.children ?? (await this.fetchChildren());
        this.isOpen = true;
        return (this.children ??= children);
    }

    /** Opens it, and any ranges on the way to one item of its list. */
    async reach(index: number): Promise<Row | undefined> {
        const children = await this.open();
        const row = children.filter((child) => child.index <= index).at(-1);
        return row?.subject.sort === "range" ? row.reach(index) : row;
    }

    private async fetchChildren(): Promise<Row[]> {
        if (!this.source) return [];
        let { first, count } = this.subject.sort === "range" ? this.subject : { first: 0, count: Infinity };
        if (count === Infinity) count = this.total = (await this.source(this, 0, 1)).total;
        if (count <= mostChildren) return count ? (await this.source(this, first, count)).rows : [];
        let span = mostChildren;
        while (span * mostChildren < count) span *= mostChildren;
        const ranges: Row[] = [];
        for (let isNamed = true, end = first + count; first < end; first += span) {
            const firstName: string | null = isNamed ? await this.nameAt(this.source, first) : null;
            const range: Subject = { sort: "range", first, count: Math.min(span, end - first), firstName };
            ranges.push(new Row(this, first, range, this.source));
            isNamed = firstName !== null;
        }
        return ranges;
    }

    /** Null for an element or a cell, whose place says it all. */
    private async nameAt(source: Source, index: number): Promise<string | null> {
        const node = (await source(this, index, 1)).rows[0]?.node;
        return !node || /^\[[\d,]+\]$/.test(node.name) ? null : nameOf(node);
    }
}

function querySource(save: Save, kind: QueryKind, subject: string): Source {
    return async (parent, first, most) => {
        const { nodes, total } = await save.query({ kind, subject, first, most });
        const rows = nodes.map((node, at) => {
            const hasRows = node.partCount > 0 || node.target !== null;
            const parts = hasRows ? querySource(save, QueryKind.Parts, node.path) : null;
            return new Row(parent, first + at, { sort: "node", node }, parts);
        });
        return { rows, total };
    };
}

/** A package's roots, and then a row for all of its objects. */
function packageSource(save: Save, name: string): Source {
    const roots = querySource(save, QueryKind.Roots, name);
    return async (parent, first, most) => {
        const { rows, total } = await roots(parent, first, most);
        if (first + most > total) {
            const objects = new Row(
                parent,
                total,
                { sort: "objects", name },
                querySource(save, QueryKind.Objects, name),
            );
            objects.total = (await save.query({ kind: QueryKind.Objects, subject: name, most: 1 })).total;
            rows.push(objects);
        }
        return { rows, total: total + 1 };
    };
}

export class Outline {
    readonly top: Row;
    /** The metadata is first in a file, but the game's state is what people come for. */
    private readonly packages: string[];

    constructor(readonly save: Save) {
        const names = [...save.opened.packages].sort(
            (a, b) => Number(a === "metadata") - Number(b === "metadata"),
        );
        this.packages = names;
        this.top = new Row(null, 0, { sort: "save" }, (parent, first, most) => {
            const rows = names
                .slice(first, first + most)
                .map(
                    (name, at) =>
                        new Row(parent, first + at, { sort: "package", name }, packageSource(save, name)),
                );
            return Promise.resolve({ rows, total: names.length });
        });
    }

    /** Opens the way to a value, and gives its row, or else the nearest that there is. */
    async reach(path: string): Promise<Row | undefined> {
        const route = (await this.save.query({ kind: QueryKind.Route, subject: path })).nodes;
        let row = await this.top.reach(this.packages.indexOf(route[0]?.package ?? ""));
        if (route[0]?.role === Role.Object) row = await row?.reach(Infinity);
        for (const node of route) row = (await row?.reach(node.index)) ?? row;
        return row;
    }

    /** Opens the rows that are open in another outline, and gives the counterpart of one of them. */
    async imitate(other: Row, wanted: Row | null, own = this.top): Promise<Row | null> {
        let found = other === wanted ? own : null;
        if (!other.isOpen || !own.canOpen) return found;
        const children = new Map((await own.open()).map((child) => [child.key, child]));
        for (const child of other.children ?? []) {
            const counterpart = children.get(child.key);
            if (counterpart) found = (await this.imitate(child, wanted, counterpart)) ?? found;
        }
        return found;
    }
}
