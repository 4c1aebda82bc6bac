// The selected value: where it comes from, a box to change it, and what refers to it.
import { ask } from "./channel.js";
import { attempt, button, byId, element, fill, pause } from "./dom.js";
import { Hits } from "./hits.js";
import { CairnError, hasParts, Kind, opensInPlace, QueryKind, State, type SaveNode } from "./model.js";
import { Turns, type Save } from "./save.js";
import { readablePath } from "./values.js";

export interface InspectorActions {
    follow(path: string): Promise<void>;
    showGrid(node: SaveNode): Promise<void>;
    set(path: string, value: string): Promise<void>;
    done(): void;
}

/** So that holding an arrow key does not start a search for every row. */
const restingPause = 120;

const mostPartsToEdit = 100;

/** A short list or map is edited whole, since that is how elements are added and removed. */
function isEditable(node: SaveNode): boolean {
    if (!/[.[]/.test(node.path) || opensInPlace(node)) return false;
    if (node.kind === Kind.List || node.kind === Kind.Map) return node.partCount <= mostPartsToEdit;
    return !hasParts(node);
}

/** Such a value must not be written back as the node has it. */
function mayBeCutShort(node: SaveNode): boolean {
    return node.state !== State.Inherited && (hasParts(node) || node.value.endsWith("..."));
}

function stateText(node: SaveNode): string {
    if (node.state === State.Inherited) return "Not in the file: the game supplies it";
    if (node.state === State.Default) return node.archetype ? "As in its archetype" : "At its default";
    return node.baseline === null ? "Changed" : `Changed from ${node.baseline}`;
}

export class Inspector {
    private readonly panel = byId("inspector", HTMLElement);
    private readonly title = byId("path", HTMLElement);
    private readonly facts = byId("facts", HTMLElement);
    private readonly form = byId("edit", HTMLFormElement);
    private readonly box = byId("value", HTMLInputElement);
    private readonly fault = byId("value-error", HTMLElement);
    private readonly referrers = byId("referrers", HTMLElement);
    private readonly turns = new Turns();
    private readonly hits: Hits;
    private node: SaveNode | null = null;
    /** What the box held before any typing. */
    private offered = "";

    constructor(private readonly actions: InspectorActions) {
        this.hits = new Hits(this.referrers, ["reference", "references"], (path) => actions.follow(path));
        this.box.addEventListener("input", () => this.complain(""));
        this.form.addEventListener("submit", (event) => {
            event.preventDefault();
            attempt(() => this.submit());
        });
    }

    edit(): void {
        this.box.focus();
        this.box.select();
    }

    async show(save: Save, node: SaveNode | null): Promise<void> {
        const wait = this.turns.take();
        this.node = node;
        this.panel.classList.toggle("empty", !node);
        this.hits.clear();
        if (!node) return;
        this.describe(node);
        this.offerEdit(node);
        const referred =
            node.target ?? (node.kind === Kind.Struct || node.kind === Kind.Map ? node.path : null);
        this.referrers.hidden = referred === null;
        if (this.box.readOnly) {
            const whole = await wait(save.whileOpen((id) => ask("get", id, node.path)));
            if (whole === null) this.fillBox("", "Too long to show. Type a value to replace it");
            else this.fillBox(whole);
            this.box.readOnly = false;
        }
        this.title.textContent = await wait(readablePath(save, node.path));
        if (referred === null) return;
        byId("referred", HTMLElement).textContent =
            `What leads to ${await wait(readablePath(save, referred))}`;
        await wait(pause(restingPause));
        await this.hits.run(save, { kind: QueryKind.Referrers, subject: referred });
    }

    private describe(node: SaveNode): void {
        const { archetype, target } = node;
        const link = (path: string) => button("link", () => this.actions.follow(path), path);
        const isInFile = archetype?.startsWith(`${node.package}:`) || !archetype?.includes(":");
        this.title.textContent = node.path;
        fill(
            this.facts,
            element("span", "chip", node.type),
            element("span", "", stateText(node)),
            archetype !== null && element("span", "", "Archetype ", isInFile ? link(archetype) : archetype),
            target !== null && !opensInPlace(node) && element("span", "", "Leads to ", link(target)),
            node.width > 0 &&
                node.height > 0 &&
                button("link", () => this.actions.showGrid(node), "Show on the map"),
        );
    }

    private offerEdit(node: SaveNode): void {
        const choices = node.kind === Kind.Bool ? ["true", "false"] : node.choices;
        this.form.hidden = !isEditable(node);
        if (node.state === State.Inherited) this.fillBox("", "Type a value to override it");
        else this.fillBox(node.value);
        this.box.readOnly = isEditable(node) && mayBeCutShort(node);
        fill(byId("choices", HTMLDataListElement), ...choices.map((choice) => new Option(choice)));
        this.complain("");
    }

    private fillBox(value: string, placeholder = ""): void {
        this.box.value = value;
        this.box.placeholder = placeholder;
        this.offered = this.box.value;
    }

    private complain(reason: string): void {
        this.fault.textContent = reason;
        this.box.ariaInvalid = String(reason !== "");
    }

    private async submit(): Promise<void> {
        const { node } = this;
        if (!node || this.box.readOnly) return;
        try {
            if (this.box.value !== this.offered) await this.actions.set(node.path, this.box.value);
            this.actions.done();
        } catch (thrown) {
            if (!(thrown instanceof CairnError) || this.node !== node) throw thrown;
            this.complain(thrown.problem.reason);
        }
    }
}
