// Asking for the key of an encrypted save. It is kept only in memory.
import { attempt, byId } from "./dom.js";
import { CairnError, type Bytes, type SaveFile } from "./model.js";
import { Superseded } from "./save.js";

const keySize = 32;
const dialog = byId("key-dialog", HTMLDialogElement);
const box = byId("key", HTMLInputElement);
const picker = byId("key-file", HTMLInputElement);
const fault = byId("key-error", HTMLElement);

let lastKey: Bytes | null = null;
let deliver: (key: Bytes | null) => void = () => undefined;

function parseKey(text: string): Bytes | null {
    const digits = text.replace(/\s/g, "");
    if (!/^[0-9a-f]{64}$/i.test(digits)) return null;
    return Uint8Array.from({ length: keySize }, (_, at) => parseInt(digits.slice(2 * at, 2 * at + 2), 16));
}

function offer(key: Bytes | null, complaint: string): void {
    if (key) deliver(key);
    else fault.textContent = complaint;
}

async function readKeyFile(): Promise<void> {
    const bytes = new Uint8Array(
        (await picker.files?.[0]?.slice(0, 4096).arrayBuffer()) ?? new ArrayBuffer(0),
    );
    picker.value = "";
    const key = bytes.length === keySize ? bytes : parseKey(new TextDecoder().decode(bytes));
    offer(key, "A key file holds exactly 32 bytes, or 64 hexadecimal digits.");
}

picker.addEventListener("change", () => attempt(readKeyFile));
dialog.addEventListener("close", () => !dialog.open && deliver(null));
byId("key-cancel", HTMLButtonElement).addEventListener("click", () => dialog.close());
byId("key-form", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    offer(parseKey(box.value), "A key is 64 hexadecimal digits.");
});

async function askForKey(name: string, complaint: string): Promise<Bytes> {
    byId("key-for", HTMLElement).textContent = name;
    fault.textContent = complaint;
    if (!dialog.open) dialog.showModal();
    const key = await new Promise<Bytes | null>((resolve) => (deliver = resolve));
    if (!key) throw new Superseded();
    return key;
}

/** Does something with a file, and while that fails for want of a key, tries the last one and then asks. */
export async function withKey<T>(
    content: Blob,
    name: string,
    work: (file: SaveFile) => Promise<T>,
): Promise<T> {
    const guesses = lastKey ? [lastKey] : [];
    try {
        for (let key: Bytes | null = null; ;) {
            try {
                return await work({ content, key });
            } catch (thrown) {
                if (!(thrown instanceof CairnError && thrown.problem.needsKey)) throw thrown;
                key =
                    guesses.pop() ??
                    (lastKey = await askForKey(name, dialog.open ? "That key does not open it." : ""));
            }
        }
    } finally {
        box.value = "";
        dialog.close();
    }
}
