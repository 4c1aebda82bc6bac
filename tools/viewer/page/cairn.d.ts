/** What Emscripten makes of bridge.c. Every argument is a number: an address, a size or a flag. */
export type Export =
    "open" | "close" | "check" | "usage" | "query" | "get" | "draw" | "diff" | "edit" | "salvage";

export type Bridge = Record<`_viewer_${Export}`, (...values: number[]) => void> & {
    HEAPU8: Uint8Array;
    answer: unknown;
    _malloc(size: number): number;
    _free(address: number): void;
};

export default function createBridge(options: { cairnStore: false }): Promise<Bridge>;
