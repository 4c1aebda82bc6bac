// How a node looks wherever it is shown.
import { counted, element } from "./dom.js";
import { Kind, State, type SaveNode } from "./model.js";

export function stateClass(node: SaveNode): string {
    return State[node.state].toLowerCase();
}

/** Its name without the dot that a path would have. */
export function nameOf(node: SaveNode): string {
    return node.name.replace(/^\./, "");
}

export function valueOf(node: SaveNode): HTMLElement {
    if (node.state === State.Inherited)
        return element("span", "value", `from ${node.archetype ?? "the game"}`);
    const shown = element("span", `value ${Kind[node.kind].toLowerCase()}`, node.value);
    if (node.kind === Kind.Grid && node.partCount) shown.textContent = `${node.width} × ${node.height}`;
    if (node.kind === Kind.List && node.partCount) shown.prepend(`${counted(node.partCount, "item")}  `);
    return shown;
}
