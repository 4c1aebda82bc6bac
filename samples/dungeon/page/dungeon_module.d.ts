/** What Emscripten makes of page.c. */
export interface DungeonModule {
    HEAPU8: Uint8Array;
    ccall(name: string, result: "number", types: string[], values: (string | number)[]): number;
}

export default function createModule(): Promise<DungeonModule>;
