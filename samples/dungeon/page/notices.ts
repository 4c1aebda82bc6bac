// What storage has to say, shown where the player is looking.
import { button, byId, make } from "./dom.js";
import type { Notice } from "./game.js";

const NOTICE_SECONDS = 4;
const box = byId("notices", HTMLElement);

/** A dialog covers the page, so new notices are shown in it. */
export function placeNotices(): void {
    const home = document.querySelector("dialog[open]:not(#question)") ?? byId("stage", HTMLElement);
    if (box.parentElement === home) return;
    if (home instanceof HTMLDialogElement) box.replaceChildren();
    home.append(box);
}

/** A problem stays until it is dismissed or a newer one comes. */
export function showNotice({ isProblem, text }: Notice): void {
    const kind = isProblem ? "problem" : "news";
    const notice = make("p", kind, make("span", "", text));
    box.querySelector(`.${kind}`)?.remove();
    box.append(notice);
    if (isProblem) notice.append(button("Dismiss", dismissProblem));
    else setTimeout(() => notice.remove(), NOTICE_SECONDS * 1000);
}

export function dismissProblem(): void {
    box.querySelector(".problem")?.remove();
}
