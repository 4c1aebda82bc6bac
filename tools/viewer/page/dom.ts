// Making and finding elements. Strings only ever become text nodes, so nothing in a save is taken for markup.
import { Superseded } from "./save.js";

type Child = Node | string | null | false;

export function element<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    className = "",
    ...children: Child[]
): HTMLElementTagNameMap[Tag] {
    const made = document.createElement(tag);
    if (className) made.className = className;
    fill(made, ...children);
    return made;
}

export function fill(parent: Element, ...children: Child[]): void {
    parent.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

export function byId<Sort extends HTMLElement>(id: string, sort: new () => Sort): Sort {
    const found = document.getElementById(id);
    if (!(found instanceof sort)) throw new Error(`the page has no ${id}`);
    return found;
}

export function button(className: string, action: () => unknown, ...children: Child[]): HTMLButtonElement {
    const made = element("button", className, ...children);
    made.type = "button";
    made.addEventListener("click", () => attempt(action));
    return made;
}

export function onClick(id: string, action: () => unknown): HTMLButtonElement {
    const found = byId(id, HTMLButtonElement);
    found.addEventListener("click", () => attempt(action));
    return found;
}

/** Shows a message across the page, with what can be done about it. */
export function announce(tone: "error" | "warning" | "note", message: string, ...actions: Child[]): void {
    const banner = byId("banner", HTMLElement);
    banner.className = tone;
    fill(banner, element("span", "message", message), ...actions, button("quiet", dismiss, "Dismiss"));
}

export function dismiss(): void {
    fill(byId("banner", HTMLElement));
}

export function messageOf(thrown: unknown): string {
    return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Runs what an event sets off, and shows any failure. */
export function attempt(action: () => unknown): void {
    (async () => await action())().catch((thrown: unknown) => {
        if (!(thrown instanceof Superseded)) announce("error", messageOf(thrown));
    });
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
    return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

export function sizeText(bytes: number): string {
    if (bytes < 1e3) return `${bytes} B`;
    return bytes < 999_950 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function offerDownload(content: Blob, name: string): void {
    const link = element("a");
    link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function pause(milliseconds: number): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
