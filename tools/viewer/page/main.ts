// Joins the panels to the open file, and to the keys and buttons that belong to none of them.
import { ComparePanel } from "./compare.js";
import { announce, attempt, byId, onClick } from "./dom.js";
import { Inspector } from "./inspector.js";
import { withKey } from "./key.js";
import { MapPanel } from "./map.js";
import { CairnError } from "./model.js";
import { showOverview } from "./overview.js";
import { Save } from "./save.js";
import { Search } from "./search.js";
import { Session } from "./session.js";
import { showPanel } from "./tabs.js";
import { Tree } from "./tree.js";

let current: Save | null = null;
/** The values that references were followed from. */
let trail: string[] = [];
/** On a slow connection, the sample can arrive after a file has been chosen. */
let wantsSample = true;

async function goTo(path: string): Promise<void> {
    showPanel("objects");
    await tree.reveal(path);
    back.disabled = trail.length === 0;
    tree.focus();
}

async function follow(path: string): Promise<void> {
    if (tree.selection) trail.push(tree.selection.path);
    await goTo(path);
}

async function goBack(): Promise<void> {
    const path = trail.pop();
    if (path !== undefined) await goTo(path);
}

async function showGrid(path: string): Promise<void> {
    showPanel("map");
    await map.showGrid(path);
}

function showBesideTree(save: Save): void {
    search.show(save);
    attempt(() => showOverview(save));
    attempt(async () => {
        await map.show(save);
        await compare.show(save);
    });
}

const tree: Tree = new Tree({
    selected: (node) => attempt(() => current && inspector.show(current, node)),
    follow,
    edit: () => inspector.edit(),
    showGrid: ({ path }) => showGrid(path),
});
const inspector: Inspector = new Inspector({
    follow,
    showGrid: ({ path }) => showGrid(path),
    set: (path, value) => session.set(path, value),
    done: () => tree.focus(),
});
const search = new Search(follow);
const map = new MapPanel(follow);
const compare = new ComparePanel({
    follow,
    showGrid,
    compared: (other, grids) => map.compareWith(other, grids),
});
const session = new Session({
    async opened(save) {
        current = save;
        trail = [];
        back.disabled = true;
        search.clear();
        attempt(() => compare.compareWith(null));
        await tree.show(save);
        if (!(document.activeElement instanceof HTMLInputElement)) tree.focus();
        showBesideTree(save);
    },
    async edited(save) {
        current = save;
        await tree.refresh(save);
        showBesideTree(save);
    },
});

async function compareWithFile(file: File): Promise<void> {
    showPanel("compare");
    try {
        const save = await withKey(file, file.name, (other) => Save.open(other));
        await compare.compareWith({ save, name: file.name });
    } catch (thrown) {
        if (!(thrown instanceof CairnError)) throw thrown;
        announce("error", `${file.name}: ${thrown.message}`);
    }
}

async function compareWithOriginal(): Promise<void> {
    if (session.original)
        await compare.compareWith({ save: await Save.open(session.original), name: "the file as opened" });
}

/** Of two files, the newer is opened and the older compared with it. */
async function openFiles(files: File[]): Promise<void> {
    const [newer, older] = files.sort((a, b) => b.lastModified - a.lastModified);
    if (!newer) return;
    wantsSample = false;
    if ((await session.open(newer, newer.name)) && older) await compareWithFile(older);
}

/** Returns what opens the browser's dialog. */
function filePicker(id: string, take: (files: File[]) => unknown): () => void {
    const input = byId(id, HTMLInputElement);
    input.addEventListener("change", () => {
        const files = [...(input.files ?? [])];
        input.value = "";
        attempt(() => take(files));
    });
    return () => input.click();
}

const pickSave = filePicker("open-file", openFiles);
const pickOther = filePicker("compare-file", ([file]) => file && compareWithFile(file));
const showHelp = () => byId("help", HTMLDialogElement).showModal();
const back = onClick("back", goBack);
onClick("open", pickSave);
onClick("undo", () => session.travel(-1));
onClick("redo", () => session.travel(1));
onClick("download", () => session.download());
onClick("compare-other", pickOther);
onClick("compare-original", compareWithOriginal);
onClick("show-help", showHelp);

function shortcutOf(event: KeyboardEvent): (() => unknown) | undefined {
    const isTyping = event.target instanceof HTMLInputElement && event.target.type !== "checkbox";
    const focusOn = (part: Tree | Search) => () => {
        showPanel("objects");
        part.focus();
    };
    const anywhere: Record<string, () => unknown> = {
        "Control+o": pickSave,
        "Control+s": () => session.download(),
        escape: focusOn(tree),
    };
    const outsideBoxes: Record<string, () => unknown> = {
        "Control+z": () => session.travel(event.shiftKey ? 1 : -1),
        "Control+y": () => session.travel(1),
        backspace: goBack,
        "/": focusOn(search),
        "?": showHelp,
    };
    const name = (event.ctrlKey || event.metaKey ? "Control+" : "") + event.key.toLowerCase();
    return anywhere[name] ?? (isTyping ? undefined : outsideBoxes[name]);
}

document.addEventListener("keydown", (event) => {
    const action = document.querySelector("dialog[open]") ? undefined : shortcutOf(event);
    if (!action) return;
    event.preventDefault();
    attempt(action);
});
document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    document.body.classList.remove("dropping");
    if (files.length) event.preventDefault();
    attempt(() => openFiles(files));
});
addEventListener("beforeunload", (event) => session.hasUnsavedEdits && event.preventDefault());

byId("not-started", HTMLElement).remove();
attempt(async () => {
    const sample = await (await fetch("sample.cairn")).blob();
    if (wantsSample) await session.open(sample, "sample.cairn");
});
