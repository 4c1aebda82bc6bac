// What a save is: its metadata and thumbnail, what is wrong with it, and what takes its bytes.
import { askAside } from "./channel.js";
import { button, byId, counted, element, fill, offerDownload, sizeText } from "./dom.js";
import { Kind, QueryKind, State, UsageKind } from "./model.js";
import type { Bytes, Finding, SaveNode, Usage } from "./model.js";
import type { Save } from "./save.js";
import { nameOf } from "./values.js";

const mostRows = 100;

type Fact = [name: string, value: string];

async function partsOf(save: Save, node: SaveNode): Promise<SaveNode[]> {
    return (await save.query({ kind: QueryKind.Parts, subject: node.path, most: mostRows, withBytes: true }))
        .nodes;
}

/** A string as people wrote it, if that needs no escapes. */
function plainText(node: SaveNode): string {
    const text = node.kind === Kind.String && node.bytes ? new TextDecoder().decode(node.bytes) : null;
    return text === null || text.length > 1000 || /[\p{Cc}\p{Cf}\uFFFD]/u.test(text) ? node.value : text;
}

function durationText(seconds: number): string {
    const whole = Math.round(seconds);
    return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min ${whole % 60} s`;
}

async function factsOf(save: Save, property: SaveNode): Promise<Fact[]> {
    const name = nameOf(property);
    if (name === "game_time" && Number(property.value) > 0)
        return [["time played", durationText(Number(property.value))]];
    if (name !== "fields") return [[name, plainText(property)]];
    const fields = await Promise.all((await partsOf(save, property)).map((field) => partsOf(save, field)));
    return fields.map(([key, value]) => [key ? plainText(key) : "", value ? plainText(value) : ""]);
}

/** The bytes are the game's own. They are shown if they are a bitmap that the browser knows, and never as SVG. */
async function thumbnailOf(bytes: Bytes): Promise<HTMLElement> {
    const content = new Blob([bytes]);
    const bitmap = await createImageBitmap(content).catch(() => null);
    if (!bitmap) {
        const offer = button("link", () => offerDownload(content, "thumbnail.bin"), "Download it");
        return element(
            "p",
            "remark",
            `The thumbnail (${sizeText(bytes.length)}) is in the game's own format. `,
            offer,
        );
    }
    const canvas = element("canvas");
    [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
    canvas.role = "img";
    canvas.ariaLabel = "The save's thumbnail";
    canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
    return canvas;
}

async function showMetadata(save: Save): Promise<void> {
    const { info, packages } = save.opened;
    const ways = [info.encoding, info.compressed && "compressed", info.encrypted && "encrypted"].filter(
        Boolean,
    );
    const facts: Fact[] = [
        ["game", `${info.game} ${info.gameVersion}`.trim() || "not named"],
        ["file", `${sizeText(save.file.content.size)}, ${ways.join(", ")}, format revision ${info.revision}`],
    ];
    let thumbnail: HTMLElement | null = null;
    const roots = packages.includes("metadata")
        ? await save.query({ kind: QueryKind.Roots, subject: "metadata", most: 1 })
        : null;
    for (const property of roots?.nodes[0] ? await partsOf(save, roots.nodes[0]) : []) {
        if (property.name === ".thumbnail" && property.bytes?.length)
            thumbnail = await thumbnailOf(property.bytes);
        else if (property.state === State.Changed) facts.push(...(await factsOf(save, property)));
    }
    await save.whileOpen(() => Promise.resolve());
    fill(byId("thumbnail", HTMLElement), thumbnail);
    fill(
        byId("metadata", HTMLElement),
        ...facts.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]),
    );
}

function usageCells(usage: Usage, whole: number): HTMLElement[] {
    const labels: Record<UsageKind, [name: string, noun: string]> = {
        [UsageKind.Package]: [usage.package, "object"],
        [UsageKind.Schema]: ["(types)", "type"],
        [UsageKind.Index]: ["(index)", "object"],
        [UsageKind.Type]: [usage.name, "object"],
        [UsageKind.Property]: [usage.name, "value"],
        [UsageKind.Unknown]: [usage.package, "unknown section"],
    };
    const [name, noun] = labels[usage.kind];
    const bar = element("i");
    bar.style.width = `${(100 * usage.bytes) / whole}%`;
    return [
        element("span", "name", name),
        element("span", "remark", counted(usage.count, noun)),
        element("span", "bar", bar),
        element("span", "size", sizeText(usage.bytes)),
    ];
}

/** Packages, then their types, then those types' properties. Only what is opened is made. */
function usageRows(usages: Usage[], whole: number, level: number): HTMLElement[] {
    const levelOf = ({ kind }: Usage) =>
        kind === UsageKind.Package || kind === UsageKind.Unknown ? 0 : kind === UsageKind.Property ? 2 : 1;
    const groups: [Usage, Usage[]][] = [];
    for (const usage of usages) {
        if (levelOf(usage) === level) groups.push([usage, []]);
        else groups.at(-1)?.[1].push(usage);
    }
    groups.sort(([a], [b]) => b.bytes - a.bytes);
    return groups.map(([usage, inner], at) => {
        if (!inner.length) return element("div", "usage", ...usageCells(usage, whole));
        const group = element("details", "", element("summary", "usage", ...usageCells(usage, whole)));
        group.addEventListener("toggle", () => group.append(...usageRows(inner, whole, level + 1)), {
            once: true,
        });
        group.open = at === 0;
        return group;
    });
}

async function showUsage(save: Save): Promise<void> {
    const panel = byId("usage", HTMLElement);
    fill(panel);
    const usages = await save.whileOpen(() => askAside("usage", save.file));
    const sections = usages.filter(({ kind }) => kind === UsageKind.Package || kind === UsageKind.Unknown);
    const whole = sections.reduce((sum, { bytes }) => sum + bytes, 0);
    fill(panel, ...usageRows(usages, whole, 0));
}

export async function showOverview(save: Save): Promise<void> {
    await showMetadata(save);
    await showUsage(save);
}

/** What a check noticed, or what a salvage lost. */
export function showReport(title: string, findings: Finding[]): void {
    const shown = findings.slice(0, 1000);
    const lines = shown.map(({ path, message }) =>
        element("li", "", path && element("code", "", path), " ", message),
    );
    if (shown.length < findings.length)
        lines.push(element("li", "", `and ${counted(findings.length - shown.length, "more", "more")}`));
    fill(
        byId("report", HTMLElement),
        ...(lines.length ? [element("h2", "", title), element("ul", "", ...lines)] : []),
    );
}
