// The functions of page.c, with their types.
import createModule, { type DungeonModule } from "./dungeon_module.js";

/** `Layer` in game.h. */
export const Layer = { Wall: 1, Floor: 2, Loot: 3, Stairs: 4, Creature: 5 } as const;

export interface Cell {
    x: number;
    y: number;
    layer: (typeof Layer)[keyof typeof Layer];
    glyph: string;
    colour: number;
    isLit: boolean;
}

export interface View {
    floor: string;
    colour: number;
    width: number;
    height: number;
    x: number;
    y: number;
    hp: number;
    maxHp: number;
    gold: number;
    hit: number;
    armour: number;
    potions: number;
    turn: number;
    isOnStairs: boolean;
    canUndo: boolean;
    canRedo: boolean;
    cells: Cell[];
    journal: string[];
}

export interface Notice {
    isProblem: boolean;
    text: string;
}

/** It can be acted on until the next list is made. */
export interface SaveFile {
    index: number;
    name: string;
    timestamp: string;
    description: string;
    problem: string;
    device: string;
    conflictOf: string;
    seconds: number;
    isAutosave: boolean;
    isReadable: boolean;
    isFromThisDevice: boolean;
}

export interface Slot extends SaveFile {
    conflicts: SaveFile[];
}

/** Longer text is cut, since it is passed on the stack. */
const LONGEST_TEXT = 4096;

/** A method that returns false has left the cause among the notices of the next `update`. */
export class Game {
    private constructor(private readonly module: DungeonModule) {}

    static async create(): Promise<Game> {
        return new Game(await createModule());
    }

    private call(name: string, ...given: (string | number)[]): number {
        const values = given.map((value) =>
            typeof value === "string" ? value.slice(0, LONGEST_TEXT) : value,
        );
        const types = values.map((value) => typeof value);
        return this.module.ccall(`page_${name}`, "number", types, values);
    }

    private attempt(name: string, ...values: (string | number)[]): boolean {
        return this.call(name, ...values) !== 0;
    }

    private ask(name: string, ...values: (string | number)[]): unknown {
        const start = this.call(name, ...values);
        const memory = this.module.HEAPU8;
        return JSON.parse(new TextDecoder().decode(memory.subarray(start, memory.indexOf(0, start))));
    }

    readonly open = (mod: string) => this.attempt("open", mod);
    readonly continue = () => this.attempt("continue");
    readonly newGame = (seed: number) => this.attempt("new_game", seed);
    readonly update = (seconds: number) =>
        this.ask("update", seconds) as { notices: Notice[]; isBusy: boolean };
    readonly suspend = () => void this.call("suspend");
    readonly resume = () => void this.call("resume");

    readonly press = (key: string) => this.attempt("key", key.charCodeAt(0));
    readonly view = () => this.ask("view") as View;

    readonly run = (line: string) => this.ask("command", line, 0) as Notice;
    readonly complete = (line: string) => this.ask("command", line, 1) as Notice;
    readonly digest = () => this.ask("digest") as Notice;

    readonly slots = () => this.ask("list", "") as Slot[];
    readonly backups = (slot: string) => this.ask("list", slot) as SaveFile[];
    readonly nameSlot = (text: string) => this.ask("name_slot", text) as { name: string; isTaken: boolean };
    readonly save = (slot: string) => void this.call("save", slot);
    readonly load = (slot: string) => this.attempt("load", slot);
    readonly loadFile = (file: SaveFile) => this.attempt("load_file", file.index);
    readonly restore = (backup: SaveFile) => this.attempt("restore", backup.index);
    readonly settle = (slot: Slot, winner: SaveFile) => this.attempt("settle", slot.index, winner.index);
    readonly delete = (slot: string) => this.attempt("delete", slot);
    readonly download = (file: SaveFile) => this.attempt("download", file.index);
    readonly upload = () => this.attempt("upload");
}
