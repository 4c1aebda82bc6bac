// Which panel is shown. On a wide screen the objects are always there, beside one of the others.
import { byId } from "./dom.js";

export type Panel = "objects" | "overview" | "map" | "compare";

const narrow = matchMedia("(width < 900px)");
const panels: Panel[] = ["objects", "overview", "map", "compare"];
let chosen: Panel = "overview";
let beside: Panel = "overview";

const tabOf = (panel: Panel) => byId(`tab-${panel}`, HTMLButtonElement);

export function showPanel(panel: Panel = chosen): void {
    chosen = panel;
    if (panel !== "objects") beside = panel;
    const front = narrow.matches ? chosen : beside;
    for (const each of panels) {
        byId(each, HTMLElement).hidden = each !== front && (narrow.matches || each !== "objects");
        tabOf(each).ariaSelected = String(each === front);
        tabOf(each).tabIndex = each === front ? 0 : -1;
    }
}

for (const panel of panels) {
    tabOf(panel).addEventListener("click", () => showPanel(panel));
    tabOf(panel).addEventListener("keydown", (event) => {
        const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
        const offered = panels.slice(narrow.matches ? 0 : 1);
        const next = step && offered.at((offered.indexOf(panel) + step) % offered.length);
        if (!next) return;
        showPanel(next);
        tabOf(next).focus();
    });
}
narrow.addEventListener("change", () => showPanel());
showPanel();
