// The selected value: where it comes from, a box to change it, and what refers to it.
import { attempt, button, byId, element, fill, pause } from "./dom.js";
import { Hits } from "./hits.js";
import { CairnError, hasParts, Kind, QueryKind, State, type SaveNode } from "./model.js";
import { ask, Turns, type Save } from "./save.js";

export interface InspectorActions {
    follow(path: string): Promise<void>;
    showGrid(node: SaveNode): Promise<void>;
    set(path: string, value: string): Promise<void>;
    done(): void;
}

/** So that holding an arrow key does not start a search for every row. */
const restingPause = 120;

function isEditable(node: SaveNode): boolean {
    return !hasParts(node) && /[.[]/.test(node.path) && !(node.target && /^[[{]/.test(node.value));
}

function stateText(node: SaveNode): string {
    if (node.state === State.Inherited) return "Not in the file: the game supplies it";
    if (node.state === State.Default) return node.archetype ? "As in its archetype" : "At its default";
    return node.baseline === null ? "Changed" : `Changed from ${node.baseline}`;
}

export class Inspector {
    private readonly panel = byId("inspector", HTMLElement);
    private readonly facts = byId("facts", HTMLElement);
    private readonly form = byId("edit", HTMLFormElement);
    private readonly box = byId("value", HTMLInputElement);
    private readonly fault = byId("value-error", HTMLElement);
    private readonly referrers = byId("referrers", HTMLElement);
    private readonly turns = new Turns();
    private readonly hits: Hits;
    private node: SaveNode | null = null;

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
            this.box.value = await wait(save.whileOpen((id) => ask("get", id, node.path)));
            this.box.readOnly = false;
        }
        if (referred === null) return;
        byId("referred", HTMLElement).textContent = `What leads to ${referred}`;
        await wait(pause(restingPause));
        await this.hits.run(save, { kind: QueryKind.Referrers, subject: referred });
    }

    private describe(node: SaveNode): void {
        const { archetype, target } = node;
        const link = (path: string) => button("link", () => this.actions.follow(path), path);
        const isInFile = archetype?.startsWith(`${node.package}:`) || !archetype?.includes(":");
        byId("path", HTMLElement).textContent = node.path;
        fill(
            this.facts,
            element("span", "chip", node.type),
            element("span", "", stateText(node)),
            archetype !== null && element("span", "", "Archetype ", isInFile ? link(archetype) : archetype),
            target !== null && element("span", "", "Leads to ", link(target)),
            node.width > 0 &&
                node.height > 0 &&
                button("link", () => this.actions.showGrid(node), "Show on the map"),
        );
    }

    private offerEdit(node: SaveNode): void {
        const choices = node.kind === Kind.Bool ? ["true", "false"] : node.choices;
        this.form.hidden = !isEditable(node);
        this.box.value = node.state === State.Inherited ? "" : node.value;
        this.box.placeholder = node.state === State.Inherited ? "Type a value to override it" : "";
        // A value that was cut short must not be written back so.
        this.box.readOnly = isEditable(node) && node.value.endsWith("...");
        fill(byId("choices", HTMLDataListElement), ...choices.map((choice) => new Option(choice)));
        this.complain("");
    }

    private complain(reason: string): void {
        this.fault.textContent = reason;
        this.box.ariaInvalid = String(reason !== "");
    }

    private async submit(): Promise<void> {
        const { node } = this;
        if (!node || this.box.readOnly) return;
        try {
            if (this.box.value !== node.value) await this.actions.set(node.path, this.box.value);
            this.actions.done();
        } catch (thrown) {
            if (!(thrown instanceof CairnError) || this.node !== node) throw thrown;
            this.complain(thrown.problem.reason);
        }
    }
}
