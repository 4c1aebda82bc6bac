// The tree of objects: drawing an outline, and moving about in it.
import { attempt, byId, counted, element } from "./dom.js";
import { hasParts, Kind, opensInPlace, State, type SaveNode } from "./model.js";
import { Outline, type Row } from "./outline.js";
import { Turns, type Save } from "./save.js";
import { nameOf, stateClass, valueOf } from "./values.js";

export interface TreeActions {
    selected(node: SaveNode | null): void;
    follow(path: string): Promise<void>;
    edit(): void;
    showGrid(node: SaveNode): Promise<void>;
}

function isFollowable(node: SaveNode): node is SaveNode & { target: string } {
    return node.target !== null && node.value !== node.preview && !opensInPlace(node);
}

function contentOf(row: Row): HTMLElement[] {
    const { subject } = row;
    const label = (name: string, remark: string) => [
        element("span", "name", name),
        element("span", "remark", remark),
    ];
    switch (subject.sort) {
        case "package":
            return label(subject.name, "package");
        case "objects":
            return label("All objects", counted(row.total ?? 0, "object"));
        case "range":
            return label(
                `${subject.first.toLocaleString("en")} … ${(subject.first + subject.count - 1).toLocaleString("en")}`,
                subject.firstName === null ? "" : `from ${subject.firstName}`,
            );
        case "save":
            return [];
        case "node": {
            const { node } = subject;
            const value = valueOf(node);
            const content = [element("span", "name", nameOf(node)), value];
            if (!isFollowable(node)) return content;
            value.classList.add("followable");
            value.title = `Go to ${node.target}`;
            return [...content, element("span", "remark", node.preview ?? "")];
        }
    }
}

export class Tree {
    private readonly list = byId("tree", HTMLElement);
    private readonly changedOnly = byId("changed-only", HTMLInputElement);
    private readonly lines = new WeakMap<Row, HTMLElement>();
    private readonly turns = new Turns();
    private outline: Outline | null = null;
    private visible: Row[] = [];
    private current: Row | null = null;
    private lastId = 0;

    constructor(private readonly actions: TreeActions) {
        this.changedOnly.addEventListener("change", () => this.draw());
        this.list.addEventListener("keydown", (event) => {
            const action = event.altKey || event.ctrlKey || event.metaKey ? null : this.actionOf(event.key);
            if (!action) return;
            event.preventDefault();
            attempt(action);
        });
    }

    get selection(): SaveNode | null {
        return this.current?.node ?? null;
    }

    focus(): void {
        this.list.focus();
    }

    /** Shows a save from its first root. */
    async show(save: Save): Promise<void> {
        const outline = (this.outline = new Outline(save));
        const firstRoot = await (await outline.top.reach(0))?.reach(0);
        if (firstRoot?.canOpen) await firstRoot.open();
        this.select(firstRoot ?? null);
    }

    /** Shows an edited save as the one before it was shown. */
    async refresh(save: Save): Promise<void> {
        const outline = new Outline(save);
        const row = this.outline && (await outline.imitate(this.outline.top, this.current));
        this.outline = outline;
        this.select(row);
    }

    async reveal(path: string): Promise<void> {
        const wait = this.turns.take();
        const row = this.outline && (await wait(this.outline.reach(path)));
        if (!row) return;
        if (row.canOpen && row.node?.kind !== Kind.Grid) await wait(row.open());
        this.select(row, "center");
    }

    private select(row: Row | null, block: ScrollLogicalPosition = "nearest"): void {
        this.current = row;
        this.draw();
        if (row) this.lineOf(row).scrollIntoView({ block });
        this.actions.selected(this.selection);
    }

    private isShown(row: Row): boolean {
        if (!this.changedOnly.checked || !row.node || row.node.state === State.Changed || row.node.target)
            return true;
        for (let above = this.current; above; above = above.parent) if (above === row) return true;
        return false;
    }

    private gather(parent: Row): void {
        for (const row of parent.isOpen ? (parent.children ?? []) : []) {
            if (!this.isShown(row)) continue;
            this.visible.push(row);
            this.gather(row);
        }
    }

    private draw(): void {
        const before = this.visible;
        this.visible = [];
        if (this.outline) this.gather(this.outline.top);
        for (const row of this.visible) {
            const line = this.lineOf(row);
            const isSelected = String(row === this.current);
            if (line.ariaSelected !== isSelected) line.ariaSelected = isSelected;
            if (row.canOpen && line.ariaExpanded !== String(row.isOpen))
                line.ariaExpanded = String(row.isOpen);
        }
        if (before.length !== this.visible.length || before.some((row, at) => row !== this.visible[at]))
            this.list.replaceChildren(...this.visible.map((row) => this.lineOf(row)));
        if (this.current) this.list.setAttribute("aria-activedescendant", this.lineOf(this.current).id);
        else this.list.removeAttribute("aria-activedescendant");
    }

    private lineOf(row: Row): HTMLElement {
        const known = this.lines.get(row);
        if (known) return known;
        const look = row.node ? stateClass(row.node) : row.subject.sort;
        const line = element("div", `row ${look}`, element("span", "twist"), ...contentOf(row));
        line.id = `row-${++this.lastId}`;
        line.role = "treeitem";
        line.ariaLevel = String(row.depth);
        if (row.node) line.dataset.path = row.node.path;
        line.style.setProperty("--depth", String(row.depth - 1));
        line.addEventListener("click", (event) => attempt(() => this.click(row, event)));
        line.addEventListener("dblclick", () => !row.canOpen && this.actions.edit());
        this.lines.set(row, line);
        return line;
    }

    private async click(row: Row, event: MouseEvent): Promise<void> {
        const has = (name: string) =>
            event.target instanceof Element && event.target.classList.contains(name);
        const wasSelected = row === this.current;
        this.select(row);
        if (has("followable")) await this.activate(row);
        else if (!row.isOpen || wasSelected || has("twist") || !row.node) await this.toggle(row);
    }

    private async toggle(row: Row): Promise<void> {
        if (row.isOpen) row.isOpen = false;
        else if (row.canOpen) await row.open();
        this.draw();
    }

    private async activate(row: Row): Promise<void> {
        const { node } = row;
        if (node && isFollowable(node)) await this.actions.follow(node.target);
        else if (node?.kind === Kind.Grid && node.partCount) await this.actions.showGrid(node);
        else if (row.canOpen) await this.toggle(row);
        else if (node && !hasParts(node)) this.actions.edit();
    }

    private actionOf(key: string): (() => unknown) | null {
        const row = this.current ?? this.visible[0];
        if (!row) return null;
        const move = (by: number) => () => {
            const at = Math.max(0, Math.min(this.visible.indexOf(row) + by, this.visible.length - 1));
            this.select(this.visible[at] ?? row);
        };
        const goUp = () => row.parent?.parent && this.select(row.parent);
        const actions: Record<string, () => unknown> = {
            ArrowDown: move(1),
            ArrowUp: move(-1),
            PageDown: move(15),
            PageUp: move(-15),
            Home: move(-Infinity),
            End: move(Infinity),
            ArrowRight: row.isOpen ? move(1) : () => this.toggle(row),
            ArrowLeft: row.isOpen ? () => this.toggle(row) : goUp,
            " ": () => this.toggle(row),
            Enter: () => this.activate(row),
            F2: () => this.actions.edit(),
            e: () => this.actions.edit(),
        };
        return actions[key] ?? null;
    }
}
