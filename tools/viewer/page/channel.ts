// Asking the workers, each of which runs an Engine.
import type { Engine } from "./engine.js";
import { CairnError } from "./model.js";
import type { Reply, Request } from "./worker.js";

type Result<Method extends keyof Engine> = Awaited<ReturnType<Engine[Method]>>;
type Channel = <Method extends keyof Engine>(
    method: Method,
    ...values: Parameters<Engine[Method]>
) => Promise<Result<Method>>;

let unanswered = 0;

function startWorker(): Channel {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const waiting: ((reply: Reply) => void)[] = [];
    let breakdown: Reply | null = null;

    worker.addEventListener("message", (event: MessageEvent<Reply>) => waiting.shift()?.(event.data));
    worker.addEventListener("error", () => {
        const reason = "the library did not start; this page needs WebAssembly and module workers";
        breakdown = { problem: { message: reason, reason, needsKey: false } };
        for (const deliver of waiting.splice(0)) deliver(breakdown);
    });

    return async <Method extends keyof Engine>(
        method: Method,
        ...values: unknown[]
    ): Promise<Result<Method>> => {
        worker.postMessage({ method, values } satisfies Request);
        document.body.toggleAttribute("data-busy", ++unanswered > 0);
        const reply = breakdown ?? (await new Promise<Reply>((resolve) => waiting.push(resolve)));
        document.body.toggleAttribute("data-busy", --unanswered > 0);
        if ("problem" in reply) throw new CairnError(reply.problem);
        return reply.result as Result<Method>;
    };
}

/** The worker in which saves are open. */
export const ask = startWorker();

/** For long work on a whole file, during which the tree and the map must still get their answers. */
export const askAside = startWorker();
