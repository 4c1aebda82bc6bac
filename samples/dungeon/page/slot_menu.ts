// The lists of saves, backups and conflicts.
import { button, byId, confirm, make } from "./dom.js";
import type { Game, SaveFile, Slot } from "./game.js";
import { dismissProblem } from "./notices.js";

const dialog = byId("slots", HTMLDialogElement);
const list = byId("slot-list", HTMLElement);
const nameField = byId("slot-name", HTMLInputElement);

type Screen = { kind: "slots" } | { kind: "backups" | "conflict"; slot: string };

/** A time from an imported save may be anything, and is then shown as it is. */
function localTime(timestamp: string): string {
    const time = new Date(timestamp);
    if (Number.isNaN(time.getTime())) return timestamp;
    return time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

function titleOf(file: SaveFile): string {
    return file.isAutosave && file.name.startsWith("autosave_") ? "Autosave" : file.name;
}

function row(file: SaveFile, title: (Node | string)[], actions: HTMLElement[]): HTMLElement {
    const played = file.seconds < 60 ? `${file.seconds} s` : `${Math.round(file.seconds / 60)} min`;
    const about = make("div", "about", make("h3", "", ...title));
    if (file.problem) about.append(make("p", "fault", file.problem));
    if (file.isReadable)
        about.append(
            make("p", "", file.description),
            make("p", "faint", `${localTime(file.timestamp)} · ${played} played`),
        );
    return make("li", "", about, make("div", "actions", ...actions));
}

export class SlotMenu {
    private screen: Screen = { kind: "slots" };
    private shown = "";

    /** `onLoad` runs when the game has been replaced. */
    constructor(
        private readonly game: Game,
        private readonly onLoad: () => void,
    ) {
        byId("slots-back", HTMLElement).addEventListener("click", () => this.go({ kind: "slots" }));
        byId("upload", HTMLElement).addEventListener("click", game.upload);
        byId("save-form", HTMLElement).addEventListener("submit", (event) => {
            event.preventDefault();
            void this.saveUnderName();
        });
        dialog.addEventListener("keydown", (event) => this.moveFocus(event));
    }

    open(): void {
        dialog.showModal();
        this.go({ kind: "slots" });
    }

    /** Lists the files again, since a save may have finished or another tab may have made one. */
    refresh(): void {
        // A question is about a file of the current list, which must last until it is answered.
        if (!dialog.open || dialog.inert) return;
        const { screen } = this;
        if (screen.kind === "backups") {
            const backups = this.game.backups(screen.slot);
            const hint = backups.length ? "The newest is first." : "This slot has no backup yet.";
            this.show(`Backups of ${screen.slot}`, hint, backups, (file, index) =>
                this.backupRow(file, index),
            );
            return;
        }
        const slots = this.game.slots();
        const contested = slots.find(({ name }) => screen.kind === "conflict" && name === screen.slot);
        if (contested?.conflicts.length) {
            const hint = "This game went on in more than one way. Which do you keep?";
            const sides = [contested, ...contested.conflicts];
            this.show(`Conflict in ${titleOf(contested)}`, hint, sides, (side) =>
                this.sideRow(contested, side),
            );
            return;
        }
        this.screen = { kind: "slots" };
        const hint = slots.length ? "" : "There is no saved game yet. Saves stay in this browser.";
        this.show("Saved games", hint, slots, (slot) => this.slotRow(slot));
    }

    private go(screen: Screen): void {
        this.screen = screen;
        this.shown = "";
        this.refresh();
        (list.querySelector("button") ?? dialog.querySelector<HTMLElement>(".close"))?.focus();
    }

    /** Leaves the rows, and the focus, alone unless something has changed. */
    private show<File>(
        title: string,
        hint: string,
        files: File[],
        rowOf: (file: File, index: number) => Node,
    ): void {
        const content = JSON.stringify([title, files]);
        if (content === this.shown) return;
        this.shown = content;
        dialog.dataset.screen = this.screen.kind;
        byId("slots-title", HTMLElement).textContent = title;
        byId("slots-hint", HTMLElement).textContent = hint;
        const hadFocus = list.contains(document.activeElement);
        list.replaceChildren(...files.map(rowOf));
        if (hadFocus) list.querySelector("button")?.focus();
    }

    private moveFocus(event: KeyboardEvent): void {
        const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
        if (!step) return;
        event.preventDefault();
        const rows = [...list.children];
        const next = rows.findIndex((item) => item.contains(document.activeElement)) + step;
        (next < 0 ? nameField : rows[next]?.querySelector("button"))?.focus();
    }

    private async ask(question: string, yes: string): Promise<boolean> {
        const focused = document.activeElement;
        const answer = confirm(question, yes);
        dialog.inert = true;
        const isAgreed = await answer;
        dialog.inert = false;
        if (focused instanceof HTMLElement) focused.focus();
        return isAgreed;
    }

    private load(attempt: () => boolean): void {
        dismissProblem();
        if (!attempt()) return;
        dialog.close();
        this.onLoad();
    }

    private async saveUnderName(): Promise<void> {
        const { name, isTaken } = this.game.nameSlot(nameField.value);
        if (isTaken && !(await this.ask(`Overwrite ${name}? Its save is kept as a backup.`, "Overwrite")))
            return;
        this.game.save(name);
        dialog.close();
    }

    private slotRow(slot: Slot): HTMLElement {
        const { game } = this;
        const contested = slot.conflictOf || (slot.conflicts.length ? slot.name : "");
        const remove = async () => {
            const others = slot.conflicts.length
                ? "its backups and the other side of its conflict"
                : "its backups";
            if (await this.ask(`Delete ${titleOf(slot)}, with ${others}?`, "Delete")) game.delete(slot.name);
            this.refresh();
        };
        const backups = button("Backups", () => this.go({ kind: "backups", slot: slot.name }));
        return row(
            slot,
            contested ? [titleOf(slot), " ", make("span", "badge", "conflict")] : [titleOf(slot)],
            [
                contested
                    ? button("Settle", () => this.go({ kind: "conflict", slot: contested }), "primary")
                    : button("Load", () => this.load(() => game.load(slot.name)), "primary"),
                ...(slot.isAutosave && slot.name.startsWith("autosave_") ? [] : [backups]),
                button("Download", () => game.download(slot)),
                button("Delete", remove),
            ],
        );
    }

    private backupRow(backup: SaveFile, index: number): HTMLElement {
        const { game } = this;
        const restore = async () => {
            if (await this.ask("Put this backup in place of the slot's save?", "Restore"))
                this.load(() => game.restore(backup));
        };
        return row(
            backup,
            [`Backup ${index + 1}`],
            [
                button("Load", () => this.load(() => game.loadFile(backup)), "primary"),
                button("Restore", restore),
                button("Download", () => game.download(backup)),
            ],
        );
    }

    private sideRow(slot: Slot, side: SaveFile): HTMLElement {
        const { game } = this;
        const keep = async () => {
            if (await this.ask("Keep this one, and give up the rest?", "Keep"))
                this.load(() => game.settle(slot, side));
        };
        return row(
            side,
            [(side.device || "An unknown device") + (side.isFromThisDevice ? " (this one)" : "")],
            [
                button("Keep", keep, "primary"),
                button("Load, and decide later", () => this.load(() => game.loadFile(side))),
                button("Download", () => game.download(side)),
            ],
        );
    }
}
