// The search box, which also takes a path.
import { attempt, byId, pause } from "./dom.js";
import { Hits } from "./hits.js";
import { QueryKind } from "./model.js";
import { Turns, type Save } from "./save.js";

const typingPause = 150;

export class Search {
    private readonly box = byId("search", HTMLInputElement);
    private readonly panel = byId("results", HTMLElement);
    private readonly turns = new Turns();
    private readonly hits: Hits;
    private save: Save | null = null;
    private running: Promise<void> = Promise.resolve();

    constructor(follow: (path: string) => Promise<void>) {
        this.hits = new Hits(this.panel, ["match", "matches"], follow);
        this.box.addEventListener("input", () => this.start(typingPause));
        this.box.addEventListener("keydown", (event) => {
            if (event.key === "ArrowDown") this.hits.first?.focus();
            else if (event.key === "Enter") attempt(() => this.followFirst());
            else return;
            event.preventDefault();
        });
    }

    focus(): void {
        this.box.focus();
        this.box.select();
    }

    show(save: Save): void {
        this.save = save;
        this.start(0);
    }

    clear(): void {
        this.box.value = "";
        this.start(0);
    }

    private async followFirst(): Promise<void> {
        if (!this.hits.first) await this.running;
        this.hits.first?.click();
    }

    private start(delay: number): void {
        this.running = this.run(delay);
        attempt(() => this.running);
    }

    private async run(delay: number): Promise<void> {
        const wait = this.turns.take();
        const text = this.box.value.trim();
        this.hits.clear();
        this.panel.hidden = !text;
        if (!text || !this.save) return;
        await wait(pause(delay));
        const atPath = /[.[:]/.test(text) ? await wait(this.save.find(text)) : null;
        if (atPath) this.hits.add(atPath, text);
        else await this.hits.run(this.save, { kind: QueryKind.Matches, subject: text });
    }
}
