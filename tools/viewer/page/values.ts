// How a node looks wherever it is shown.
import { counted, element } from "./dom.js";
import { Kind, QueryKind, State, type SaveNode } from "./model.js";
import type { Save } from "./save.js";

export function stateClass(node: SaveNode): string {
    return State[node.state].toLowerCase();
}

/** Its name without the dot that a path would have. */
export function nameOf(node: SaveNode): string {
    return node.name.replace(/^\./, "");
}

/** Dynamic lists and tables have no names but their serials, which mean nothing to a reader. */
export async function readablePath(save: Save, path: string): Promise<string> {
    if (!/^(\w+:)?cairn_(table|list|value)_/.test(path)) return path;
    const route = await save.query({ kind: QueryKind.Route, subject: path });
    return route.nodes.map(({ name }) => name).join("");
}

export function valueOf(node: SaveNode): HTMLElement {
    if (node.state === State.Inherited)
        return element("span", "value", `from ${node.archetype ?? "the game"}`);
    const shown = element("span", `value ${Kind[node.kind].toLowerCase()}`, node.value);
    if (node.kind === Kind.Grid && node.partCount) shown.textContent = `${node.width} × ${node.height}`;
    if (node.kind === Kind.List && node.partCount) shown.prepend(`${counted(node.partCount, "item")}  `);
    return shown;
}
