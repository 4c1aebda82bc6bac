// What the browser tests share: a static server, Chromium, and the native programs. To run one file again:
//
//     .ci/run web && node --test tests/web/dungeon_test.js
//
// CAIRN_SITE and CAIRN_PROGRAMS name other folders for the pages and the programs, and CHROMIUM another browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const site = process.env.CAIRN_SITE ?? path.join(root, "build/ci-web/site");
const programs = process.env.CAIRN_PROGRAMS ?? path.join(root, "build/default/bin");
/** Where the games of this folder are built. */
export const games = path.join(root, "build/web/web_game");

export const desktop = { viewport: { width: 1280, height: 800 } };
export const phone = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true };

const contentTypes = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
};

/** Runs a native program, such as "dungeon" or "cairn", and returns what it prints. */
export function native(program, ...words) {
    return execFileSync(path.join(programs, program), words, { encoding: "utf8", maxBuffer: 1 << 28 });
}

/** An empty folder that lasts as long as the test. */
export function scratchFolder(test) {
    const folder = mkdtempSync(path.join(tmpdir(), "cairn-web-"));
    test.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
    return folder;
}

/** Serves a folder on this machine, with no header but the content's type. */
export async function serve(folder) {
    const server = createServer(async (request, response) => {
        const name = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
        const content = await readFile(path.join(folder, name)).catch(() => null);
        const type = contentTypes[path.extname(name)] ?? "application/octet-stream";
        response.writeHead(content ? 200 : 404, { "Content-Type": type }).end(content);
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    return {
        url: `http://127.0.0.1:${server.address().port}`,
        close() {
            server.closeAllConnections();
            server.close();
        },
    };
}

/** For Playwright's launch and launchPersistentContext. */
export function launchOptions() {
    const onPath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
    const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
    assert.ok(executablePath, "there is no chromium on PATH; set CHROMIUM to a browser");
    return { executablePath, args: ["--disable-gpu", "--disable-quic"] };
}

/** Closes the context after the test, which fails if a page threw or asked anything of another server. */
export function watch(test, context, url) {
    const faults = [];
    context.setDefaultTimeout(60_000);
    context.on("weberror", (thrown) => faults.push(thrown.error().stack));
    context.on("request", (request) => {
        if (/^(http|ws)/.test(request.url()) && !request.url().startsWith(`${url}/`))
            faults.push(`the page loads ${request.url()}`);
    });
    test.after(async () => {
        await context.close();
        assert.deepEqual(faults, []);
    });
    return context;
}

/**
 * Starts a server and a browser for one file of tests, which closes them when it ends. Each call of
 * `newProfile(test, options)` gives a Playwright context with storage of its own.
 */
export async function startBrowser(folder = site) {
    const browser = await chromium.launch(launchOptions());
    const server = await serve(folder);
    return {
        url: server.url,
        async newProfile(test, options = desktop) {
            return watch(test, await browser.newContext({ baseURL: server.url, ...options }), server.url);
        },
        async close() {
            await browser.close();
            server.close();
        },
    };
}
