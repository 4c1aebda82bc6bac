// Cairn's debug command, with a line to type in and a log of answers.
import { byId, make } from "./dom.js";
import type { Game, Notice } from "./game.js";

const dialog = byId("console", HTMLDialogElement);
const log = byId("console-log", HTMLElement);
const field = byId("console-line", HTMLInputElement);

function commonStart(words: string[]): string {
    let common = words[0] ?? "";
    for (const word of words) while (!word.startsWith(common)) common = common.slice(0, -1);
    return common;
}

export class Console {
    private readonly earlier: string[] = [];
    private recalled = 0;

    /** `onChange` runs after each command, which may have changed the game. */
    constructor(
        private readonly game: Game,
        private readonly onChange: () => void,
    ) {
        byId("console-form", HTMLElement).addEventListener("submit", (event) => {
            event.preventDefault();
            this.run();
        });
        byId("console-complete", HTMLElement).addEventListener("click", () => this.complete());
        field.addEventListener("keydown", (event) => this.onKey(event));
    }

    open(): void {
        this.showDigest();
        dialog.showModal();
        field.focus();
    }

    private showDigest(): void {
        byId("digest", HTMLElement).textContent = this.game.digest().text;
    }

    private print(line: string, answer: Notice): void {
        log.append(
            make(
                "div",
                "",
                make("p", "asked", `> ${line}`),
                make("pre", answer.isProblem ? "fault" : "", answer.text),
            ),
        );
        log.lastElementChild?.scrollIntoView({ block: "start" });
    }

    private run(): void {
        const line = field.value;
        if (!line.trim()) return;
        const answer = this.game.run(line);
        this.print(line, answer);
        this.recalled = this.earlier.push(line);
        field.value = "";
        this.showDigest();
        this.onChange();
    }

    private complete(): void {
        const line = field.value;
        const answer = this.game.complete(line);
        const candidates = answer.isProblem ? [] : answer.text.split("\n").filter(Boolean);
        const common = commonStart(candidates);
        if (common.length > line.length) field.value = common;
        else if (answer.text) this.print(line, answer);
        field.focus();
    }

    /** In an empty line, Tab moves the focus as usual. */
    private onKey(event: KeyboardEvent): void {
        const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
        if (event.key === "Tab" && !event.shiftKey && field.value) {
            this.complete();
        } else if (step) {
            this.recalled = Math.min(Math.max(this.recalled + step, 0), this.earlier.length);
            field.value = this.earlier[this.recalled] ?? "";
        } else {
            return;
        }
        event.preventDefault();
    }
}
