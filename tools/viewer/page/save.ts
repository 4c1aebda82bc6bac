// A save that is open in the worker.
import type { Engine, Opened } from "./engine.js";
import { CairnError, QueryKind } from "./model.js";
import type { Bytes, Page, Query, SaveFile, SaveNode } from "./model.js";
import type { Reply, Request } from "./worker.js";

/** Ends work whose result nobody wants any more. It is never shown. */
export class Superseded extends Error {}

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
const waiting: ((reply: Reply) => void)[] = [];
let breakdown: Reply | null = null;

worker.addEventListener("message", (event: MessageEvent<Reply>) => waiting.shift()?.(event.data));
worker.addEventListener("error", () => {
    const reason = "the library did not start; this page needs WebAssembly and module workers";
    breakdown = { problem: { message: reason, reason, needsKey: false } };
    for (const deliver of waiting.splice(0)) deliver(breakdown);
});

export async function ask<Method extends keyof Engine>(
    method: Method,
    ...values: Parameters<Engine[Method]>
): Promise<Awaited<ReturnType<Engine[Method]>>> {
    worker.postMessage({ method, values } satisfies Request);
    document.body.dataset.busy = "";
    const reply = breakdown ?? (await new Promise<Reply>((resolve) => waiting.push(resolve)));
    if (!waiting.length) delete document.body.dataset.busy;
    if ("problem" in reply) throw new CairnError(reply.problem);
    return reply.result as Awaited<ReturnType<Engine[Method]>>;
}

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
