// A save that is open in the worker.
import { ask } from "./channel.js";
import type { Opened } from "./engine.js";
import { CairnError, QueryKind } from "./model.js";
import type { Bytes, Page, Query, SaveFile, SaveNode } from "./model.js";

/** Ends work whose result nobody wants any more. It is never shown. */
export class Superseded extends Error {}

/** Objects that a search looks at before another request has its turn. */
const searchEffort = 10_000;

/** Once it is closed, whatever waits for it ends with Superseded. */
export class Save {
    private isClosed = false;

    private constructor(
        readonly file: SaveFile,
        readonly opened: Opened,
    ) {}

    static async open(file: SaveFile): Promise<Save> {
        return new Save(file, await ask("open", file));
    }

    async close(): Promise<void> {
        this.isClosed = true;
        await ask("close", this.opened.id);
    }

    async whileOpen<T>(work: (id: number) => Promise<T>): Promise<T> {
        return work(this.opened.id).finally(() => {
            if (this.isClosed) throw new Superseded();
        });
    }

    async query(query: Query): Promise<Page> {
        return this.whileOpen((id) => ask("query", id, query));
    }

    /** Null if the path leads nowhere. */
    async find(path: string): Promise<SaveNode | null> {
        try {
            return (await this.query({ kind: QueryKind.Value, subject: path })).nodes[0] ?? null;
        } catch (thrown) {
            if (thrown instanceof CairnError) return null;
            throw thrown;
        }
    }

    /** The pages of a search, until it ends or has found `most` nodes. */
    async *search(query: Query, most: number): AsyncGenerator<Page> {
        let bookmark: Bytes | undefined = query.bookmark;
        for (let left = most, finished = false; left > 0 && !finished;) {
            const page = await this.query({ ...query, bookmark, most: left, effort: searchEffort });
            ({ bookmark, finished } = page);
            left -= page.nodes.length;
            yield page;
        }
    }
}

/** Lets only the latest of some overlapping tasks go on. */
export class Turns {
    private latest = 0;

    /** Ends the task before. The new one wraps each of its waits in the result. */
    take(): <T>(wait: Promise<T>) => Promise<T> {
        const turn = ++this.latest;
        return (wait) =>
            wait.finally(() => {
                if (turn !== this.latest) throw new Superseded();
            });
    }
}
