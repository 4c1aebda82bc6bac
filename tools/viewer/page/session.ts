// The file that is open, and its edits. Each edit makes a whole new file, which is then opened in its turn, so
// what the page shows is always what a download would hold.
import { askAside } from "./channel.js";
import { announce, button, byId, counted, dismiss, messageOf, offerDownload } from "./dom.js";
import { withKey } from "./key.js";
import { CairnError, FindingKind, type SaveFile } from "./model.js";
import { showReport } from "./overview.js";
import { Save } from "./save.js";
import { showPanel } from "./tabs.js";

export interface SessionActions {
    opened(save: Save): Promise<void>;
    edited(save: Save): Promise<void>;
}

export class Session {
    private save: Save | null = null;
    private name = "";
    /** The file as it was opened, and after each edit. */
    private versions: SaveFile[] = [];
    private position = 0;
    private downloaded: SaveFile | undefined;
    private queue: Promise<unknown> = Promise.resolve();

    constructor(private readonly actions: SessionActions) {}

    get original(): SaveFile | undefined {
        return this.versions[0];
    }

    get hasUnsavedEdits(): boolean {
        return this.position > 0 && this.versions[this.position] !== this.downloaded;
    }

    /** Returns whether it opened. If it did not, the save before stays. */
    async open(source: Blob, name: string): Promise<boolean> {
        if (!this.mayDiscard()) return false;
        // A copy, since the game may write its file again.
        const content = new Blob([await source.arrayBuffer()]);
        try {
            const save = await withKey(content, name, (file) => Save.open(file));
            await this.inTurn(() => this.start(save, name));
            const notes = await save.whileOpen(() => askAside("check", save.file));
            showReport("Worth knowing", notes);
            return true;
        } catch (thrown) {
            if (!(thrown instanceof CairnError)) throw thrown;
            announce("error", `${name}: ${messageOf(thrown)}`, this.salvageButton(content, name));
            return false;
        }
    }

    async set(path: string, value: string): Promise<void> {
        await this.inTurn(async () => {
            if (!this.save) return;
            const { content, warnings } = await askAside("edit", this.save.file, path, value);
            const news = warnings.filter((warning) => !this.save?.opened.warnings.includes(warning));
            await this.goTo(this.position + 1, [
                ...this.versions.slice(0, this.position + 1),
                { ...this.save.file, content },
            ]);
            if (news.length) announce("warning", news.join("\n"));
        });
    }

    /** Undoes with -1, and redoes with 1. */
    async travel(step: -1 | 1): Promise<void> {
        await this.inTurn(() => this.goTo(this.position + step, this.versions));
    }

    async download(): Promise<void> {
        await this.inTurn(() => {
            this.downloaded = this.save?.file;
            if (this.downloaded) offerDownload(this.downloaded.content, this.name);
        });
    }

    private mayDiscard(): boolean {
        return (
            !this.hasUnsavedEdits || confirm(`Your edits to ${this.name} are not downloaded. Discard them?`)
        );
    }

    /** An edit must start from the result of the one before, and a download must have them all. */
    private async inTurn(work: () => unknown): Promise<void> {
        const done = this.queue.then(work);
        this.queue = done.catch(() => undefined);
        await done;
    }

    private salvageButton(content: Blob, name: string): HTMLButtonElement {
        return button("", () => this.salvage(content, name), "Salvage what is intact");
    }

    private async salvage(damaged: Blob, name: string): Promise<void> {
        if (!this.mayDiscard()) return;
        const { save, findings } = await withKey(damaged, name, async (file) => {
            const { content, findings } = await askAside("salvage", file);
            return { save: await Save.open({ ...file, content }), findings };
        });
        await this.inTurn(() => this.start(save, name.replace(/(\.[^.]*)?$/, "-salvaged$1")));
        const losses = findings.filter(({ kind }) => kind === FindingKind.Lost).length;
        showReport("What the salvage found", findings);
        showPanel("overview");
        announce("note", `Salvaged, with ${counted(losses, "loss", "losses")}. Download it to keep it.`);
    }

    private async start(save: Save, name: string): Promise<void> {
        const { warnings } = save.opened;
        this.name = name;
        this.versions = [save.file];
        this.position = 0;
        showReport("", []);
        if (warnings.length)
            announce(
                "warning",
                `${name}: ${warnings.join("\n")}`,
                this.salvageButton(save.file.content, name),
            );
        else dismiss();
        await this.replace(save, () => this.actions.opened(save));
    }

    private async goTo(position: number, versions: SaveFile[]): Promise<void> {
        const file = versions[position];
        if (!file) return;
        const save = await Save.open(file);
        this.versions = versions;
        this.position = position;
        await this.replace(save, () => this.actions.edited(save));
    }

    private async replace(save: Save, show: () => Promise<void>): Promise<void> {
        const closing = this.save?.close();
        this.save = save;
        document.title = `${this.name} · Cairn save viewer`;
        byId("file-name", HTMLElement).textContent = this.name;
        byId("edits", HTMLElement).textContent = this.position ? counted(this.position, "edit") : "";
        byId("undo", HTMLButtonElement).disabled = this.position === 0;
        byId("redo", HTMLButtonElement).disabled = this.position === this.versions.length - 1;
        await Promise.all([closing, show()]);
    }
}
