// A list of what a search finds, which fills as the search goes on.
import { attempt, button, counted, element, fill } from "./dom.js";
import type { Query, SaveNode } from "./model.js";
import { Turns, type Save } from "./save.js";
import { readablePath, valueOf } from "./values.js";

const pageSize = 50;

/** Lets the arrow keys move between the buttons of a list. */
export function walkWithArrows(list: HTMLElement): void {
    list.addEventListener("keydown", (event) => {
        const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
        if (!step) return;
        const buttons = [...list.querySelectorAll("button")];
        buttons[buttons.findIndex((each) => each === event.target) + step]?.focus();
        event.preventDefault();
    });
}

export class Hits {
    private readonly turns = new Turns();
    private readonly status = element("p", "status");
    private readonly list = element("div", "hits");

    constructor(
        parent: HTMLElement,
        private readonly nouns: [string, string],
        private readonly follow: (path: string) => Promise<void>,
    ) {
        this.status.role = "status";
        parent.append(this.status, this.list);
        walkWithArrows(this.list);
    }

    get first(): HTMLButtonElement | null {
        return this.list.querySelector("button");
    }

    clear(): void {
        this.turns.take();
        fill(this.status);
        fill(this.list);
    }

    add(node: SaveNode, label: string): HTMLButtonElement {
        const hit = button(
            "hit",
            () => this.follow(node.path),
            element("span", "path", label),
            valueOf(node),
        );
        this.list.append(hit);
        return hit;
    }

    /** Adds a page of nodes to those that are there. */
    async run(save: Save, query: Query): Promise<void> {
        const wait = this.turns.take();
        let takesFocus = query.bookmark !== undefined;
        let rest: Query | null = null;
        for await (const page of save.search(query, pageSize)) {
            const labels = await wait(Promise.all(page.nodes.map((node) => readablePath(save, node.path))));
            for (const [at, node] of page.nodes.entries()) {
                const hit = this.add(node, labels[at] ?? node.path);
                if (takesFocus) hit.focus();
                takesFocus = false;
            }
            const found = counted(page.total, ...this.nouns);
            const soFar = `${found} in the first ${Math.floor(page.progress * 100)}% of the save`;
            this.status.textContent = page.finished ? found : soFar;
            rest = page.finished ? null : { ...query, bookmark: page.bookmark };
        }
        if (rest) this.offerMore(save, rest);
    }

    private offerMore(save: Save, rest: Query): void {
        const more = button(
            "more",
            () => {
                more.remove();
                attempt(() => this.run(save, rest));
            },
            "Find more",
        );
        this.list.append(more);
    }
}
