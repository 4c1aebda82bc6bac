// Turns keys, buttons and taps on the map into the game's letters.
import type { MapView } from "./map.js";

/** By row and column, around the player. */
const STEPS = ["yku", "h.l", "bjn"];
const LETTERS = "ykuh.lbjn<>dazZsrm:?";
const NAMED_KEYS: Partial<Record<string, string>> = {
    ArrowLeft: "h",
    ArrowDown: "j",
    ArrowUp: "k",
    ArrowRight: "l",
    Home: "y",
    PageUp: "u",
    End: "b",
    PageDown: "n",
};
const FIRST_REPEAT_MILLISECONDS = 350;
const REPEAT_MILLISECONDS = 120;

function letterOf(event: KeyboardEvent): string | undefined {
    // Some keyboards type signs such as > with Ctrl and Alt together.
    if (event.metaKey || event.ctrlKey !== event.altKey) return undefined;
    if (/^Numpad[1-9]$/.test(event.code)) return "bjnh.lyku"[Number(event.code.slice(-1)) - 1];
    return event.key.length === 1 && LETTERS.includes(event.key) ? event.key : NAMED_KEYS[event.key];
}

/** Acts when the element is pressed, and again and again while it is held. */
function onHold(element: HTMLElement, act: (event: PointerEvent) => void): void {
    let timer = 0;
    const stop = () => clearTimeout(timer);
    element.addEventListener("pointerdown", (event) => {
        if (event.button !== 0 || element.matches(":disabled")) return;
        const repeat = (delay: number) => {
            act(event);
            if (!element.matches(":disabled")) timer = setTimeout(() => repeat(REPEAT_MILLISECONDS), delay);
        };
        stop();
        repeat(FIRST_REPEAT_MILLISECONDS);
    });
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    for (const ending of ["pointerup", "pointercancel", "blur"]) addEventListener(ending, stop);
    element.addEventListener("pointerleave", stop);
}

export function listen(canvas: HTMLCanvasElement, map: MapView, obey: (letter: string) => void): void {
    addEventListener("keydown", (event) => {
        const letter = letterOf(event);
        if (!letter || document.querySelector("dialog[open]")) return;
        event.preventDefault();
        obey(letter);
    });
    onHold(canvas, (event) => {
        const { x, y } = map.stepToward(event);
        obey(STEPS[y + 1]?.[x + 1] ?? ".");
    });
    for (const element of document.querySelectorAll<HTMLElement>("[data-key]")) {
        const act = () => obey(element.dataset.key ?? "");
        const repeats = element.hasAttribute("data-repeats");
        if (repeats) onHold(element, act);
        // A click that no pointer made comes from the keyboard or a screen reader.
        element.addEventListener("click", (event) => {
            if (!repeats || event.detail === 0) act();
        });
    }
}
