// The records of <cairn/document.h>, which has their reference. The enums have its numbers.

export enum Kind {
    Nothing,
    Bool,
    Integer,
    Float,
    Enum,
    Flags,
    String,
    Bytes,
    Key,
    Link,
    Reference,
    Struct,
    List,
    Map,
    Grid,
}

export enum Role {
    Part,
    Object,
    Root,
}

export enum State {
    Default,
    Changed,
    Inherited,
}

export enum QueryKind {
    Value,
    Parts,
    Route,
    Layers,
    Roots,
    Objects,
    Referrers,
    Matches,
    Grids,
}

export enum FindingKind {
    Changed,
    Added,
    Removed,
    Conflict,
    Breaking,
    Lost,
    Note,
}

export enum UsageKind {
    Package,
    Schema,
    Index,
    Type,
    Property,
    Unknown,
}

export type Bytes = Uint8Array<ArrayBuffer>;

export interface SaveNode {
    kind: Kind;
    role: Role;
    state: State;
    path: string;
    package: string;
    name: string;
    index: number;
    type: string;
    value: string;
    baseline: string | null;
    archetype: string | null;
    target: string | null;
    preview: string | null;
    partCount: number;
    width: number;
    height: number;
    choices: string[];
    /** Only if the query asks for them. */
    bytes: Bytes | null;
}

export interface Query {
    kind: QueryKind;
    subject: string | null;
    first?: number;
    most?: number;
    effort?: number;
    /** From the page before. */
    bookmark?: Bytes | undefined;
    withBytes?: boolean;
}

export interface Cursor {
    total: number;
    progress: number;
    finished: boolean;
    bookmark: Bytes;
}

export interface Page extends Cursor {
    nodes: SaveNode[];
}

export interface Finding {
    kind: FindingKind;
    path: string;
    message: string;
    before: string | null;
    after: string | null;
}

export interface Usage {
    kind: UsageKind;
    package: string;
    name: string;
    count: number;
    bytes: number;
}

export interface Info {
    encoding: string;
    game: string;
    gameVersion: string;
    revision: number;
    compressed: boolean;
    encrypted: boolean;
}

export interface Problem {
    message: string;
    reason: string;
    needsKey: boolean;
}

/** A failure that the library explains. */
export class CairnError extends Error {
    constructor(readonly problem: Problem) {
        super(problem.message);
    }
}

/** A file's content, and the key that opens it. */
export interface SaveFile {
    content: Blob;
    key: Bytes | null;
}

/** The cells of one grid that differ between two saves, each as y * width + x. */
export interface GridChange {
    path: string;
    cells: Uint32Array;
}

export interface Comparison {
    /** Of the differences outside grids. */
    count: number;
    grids: GridChange[];
}

export function hasParts(node: SaveNode): boolean {
    return node.kind >= Kind.Struct;
}

/** A dynamic list or table is known by its content, so it is nowhere to go to. */
export function opensInPlace(node: SaveNode): boolean {
    return node.target !== null && /^[[{]/.test(node.value);
}

export function cellPath(grid: SaveNode, x: number, y: number): string {
    return `${grid.path}[${x},${y}]`;
}
