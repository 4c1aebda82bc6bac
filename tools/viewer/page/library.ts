// Calling bridge.c.
import createBridge, { type Bridge, type Export } from "./cairn.js";
import { CairnError } from "./model.js";
import type { Bytes, Cursor, Finding, Info, Problem, SaveNode, Usage } from "./model.js";

/** The records of one call, which records.c adds to. */
export class Answer {
    errors: Problem[] = [];
    warnings: Problem[] = [];
    saves: (Info & { address: number })[] = [];
    packages: { name: string }[] = [];
    nodes: SaveNode[] = [];
    cursors: Cursor[] = [];
    findings: Finding[] = [];
    usages: Usage[] = [];
    buffers: { bytes: Bytes }[] = [];
}

/** Text and bytes are copied in for the call, and passed by address. */
type Argument = number | boolean | string | Uint8Array | null;

export function failure(reason: string): CairnError {
    return new CairnError({ message: reason, reason, needsKey: false });
}

export function only<T>(records: T[]): T {
    const [record] = records;
    if (record === undefined) throw failure("the library gave no answer");
    return record;
}

export class Library {
    private constructor(private readonly bridge: Bridge) {}

    static async load(): Promise<Library> {
        return new Library(await createBridge({ cairnStore: false }));
    }

    call(name: Export, ...values: Argument[]): Answer {
        const answer = (this.bridge.answer = new Answer());
        const blocks: number[] = [];
        try {
            this.bridge[`_viewer_${name}`](...values.map((value) => this.pass(value, blocks)));
        } finally {
            for (const block of blocks) this.bridge._free(block);
            this.bridge.answer = null;
        }
        if (answer.errors[0]) throw new CairnError(answer.errors[0]);
        return answer;
    }

    private pass(value: Argument, blocks: number[]): number {
        if (typeof value === "string" && value.includes("\0"))
            throw failure("write a NUL as \\x00, in quotes");
        const bytes = typeof value === "string" ? new TextEncoder().encode(value) : value;
        if (!(bytes instanceof Uint8Array)) return Number(bytes);
        const address = bytes.length < 2 ** 31 ? this.bridge._malloc(bytes.length + 1) >>> 0 : 0;
        if (!address) throw failure("out of memory");
        blocks.push(address);
        this.bridge.HEAPU8.set(bytes, address);
        this.bridge.HEAPU8[address + bytes.length] = 0;
        return address;
    }
}
