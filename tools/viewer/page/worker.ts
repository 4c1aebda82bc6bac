// The library runs here, so that the page stays alive while it works. Requests are answered in order.
import { Engine } from "./engine.js";
import { failure, Library } from "./library.js";
import { CairnError, type Problem } from "./model.js";

export interface Request {
    method: keyof Engine;
    values: unknown[];
}

export type Reply = { result: unknown } | { problem: Problem };

const engine = Library.load().then((library) => new Engine(library));
let queue = Promise.resolve();

async function answer({ method, values }: Request): Promise<void> {
    let reply: Reply;
    try {
        const methods = (await engine) as Record<keyof Engine, (...values: unknown[]) => unknown>;
        reply = { result: await methods[method](...values) };
    } catch (thrown) {
        reply = { problem: (thrown instanceof CairnError ? thrown : failure(String(thrown))).problem };
    }
    postMessage(reply);
}

addEventListener("message", (event: MessageEvent<Request>) => {
    queue = queue.then(() => answer(event.data));
});
