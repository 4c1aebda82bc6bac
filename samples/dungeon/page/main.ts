// Starts the game, shows it, and gives storage its turns.
import { Console } from "./console.js";
import { listen } from "./controls.js";
import { byId, confirm } from "./dom.js";
import { Game, type View } from "./game.js";
import { colourOf, MapView } from "./map.js";
import { dismissProblem, placeNotices, showNotice } from "./notices.js";
import { SlotMenu } from "./slot_menu.js";

const QUICKSAVE = "quicksave";
const UPDATE_MILLISECONDS = 100;
const LIST_MILLISECONDS = 1000;

function showStatus(view: View): void {
    const facts = {
        floor: view.floor,
        hp: `${view.hp}/${view.maxHp}`,
        gold: view.gold,
        hit: `+${view.hit}`,
        armour: view.armour,
        potions: view.potions,
        turn: view.turn,
    };
    for (const [id, fact] of Object.entries(facts)) byId(id, HTMLElement).textContent = String(fact);
    byId("floor", HTMLElement).style.color = colourOf(view.colour);
    const health = byId("health", HTMLElement);
    health.style.setProperty("--share", String(Math.max(0, view.hp) / Math.max(1, view.maxHp)));
    health.classList.toggle("low", view.hp < view.maxHp / 3);

    const allowed = {
        undo: view.canUndo,
        redo: view.canRedo,
        stairs: view.isOnStairs,
        drink: view.potions > 0,
    };
    for (const [id, isAllowed] of Object.entries(allowed)) byId(id, HTMLButtonElement).disabled = !isAllowed;
    [...byId("journal", HTMLElement).children].forEach((line, index) => {
        const text = view.journal[index] ?? "";
        if (line.textContent !== text) line.textContent = text;
    });
}

/** With ?seed=N it starts a new game, once, and otherwise goes on from the newest save. */
function begin(game: Game): boolean {
    const address = new URL(location.href);
    const seed = address.searchParams.get("seed") ?? "";
    if (!game.open(address.searchParams.get("mod") ?? "")) return false;
    if (!/^\d{1,15}$/.test(seed)) return game.continue() || game.newGame(Date.now());
    address.searchParams.delete("seed");
    history.replaceState(null, "", address);
    return game.newGame(Number(seed));
}

class Page {
    private readonly map = new MapView(byId("map", HTMLCanvasElement));
    private readonly slotMenu: SlotMenu;
    private readonly console: Console;
    private lastUpdate = performance.now();
    private isOver = false;

    constructor(private readonly game: Game) {
        this.slotMenu = new SlotMenu(game, () => this.draw());
        this.console = new Console(game, () => this.draw());
        listen(byId("map", HTMLCanvasElement), this.map, (letter) => this.obey(letter));
        byId("new-game", HTMLElement).addEventListener("click", () => void this.startAnew());
        for (const dialog of document.querySelectorAll("dialog")) {
            dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
            dialog.addEventListener("close", () => this.update());
        }
        document.addEventListener("visibilitychange", () => this.onVisibility());
        for (const leaving of ["beforeunload", "pagehide"]) addEventListener(leaving, game.suspend);
        addEventListener("keydown", (event) => {
            if (event.key === "Escape") dismissProblem();
        });
        setInterval(() => this.update(), UPDATE_MILLISECONDS);
        setInterval(() => this.slotMenu.refresh(), LIST_MILLISECONDS);
        this.draw();
    }

    private onVisibility(): void {
        if (document.hidden) this.game.suspend();
        else this.game.resume();
    }

    /** A hidden page is not played, and so counts no time. */
    private update(): void {
        const now = performance.now();
        const seconds = document.hidden ? 0 : Math.min(1, (now - this.lastUpdate) / 1000);
        this.lastUpdate = now;
        const { notices, isBusy } = this.game.update(seconds);
        byId("saving", HTMLElement).classList.toggle("busy", isBusy);
        placeNotices();
        for (const notice of notices) {
            const isAutosave = !notice.isProblem && /^(Saved|Loaded) autosave_/.test(notice.text);
            if (!isAutosave) showNotice(notice);
            else if (notice.text.startsWith("Loaded"))
                showNotice({ ...notice, text: "Loaded the autosave." });
        }
        if (notices.length) this.slotMenu.refresh();
    }

    private draw(): void {
        this.update();
        if (this.isOver) return;
        const view = this.game.view();
        showStatus(view);
        this.map.show(view);
    }

    private obey(letter: string): void {
        const { game } = this;
        if (this.isOver) return;
        if (letter === "s" || letter === "r") dismissProblem();
        if (letter === "s") game.save(QUICKSAVE);
        else if (letter === "r") game.load(QUICKSAVE);
        else if (letter === "m") this.slotMenu.open();
        else if (letter === ":") this.console.open();
        else if (letter === "?") byId("help", HTMLDialogElement).showModal();
        else if (!this.isSpent(letter)) this.isOver = !game.press(letter);
        this.draw();
    }

    /** A held key may run past the end of the history, which is nothing to report. */
    private isSpent(letter: string): boolean {
        return (
            (letter === "z" || letter === "Z") &&
            byId(letter === "z" ? "undo" : "redo", HTMLButtonElement).disabled
        );
    }

    private async startAnew(): Promise<void> {
        byId("slots", HTMLDialogElement).close();
        if (!(await confirm("Start a new game? This one stays among the autosaves for a while.", "New game")))
            return;
        this.isOver = !this.game.newGame(Date.now());
        this.draw();
    }
}

try {
    const game = await Game.create();
    if (begin(game)) new Page(game);
    else game.update(0).notices.forEach(showNotice);
} catch (problem) {
    showNotice({ isProblem: true, text: `The game could not start: ${String(problem)}` });
}
document.body.classList.remove("loading");
