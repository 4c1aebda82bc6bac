// Finding and making elements. Text only ever becomes a text node.

export function byId<Type extends HTMLElement>(id: string, type: new () => Type): Type {
    const found = document.getElementById(id);
    if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
    return found;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    className: string,
    ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
}

export function button(label: string, action: () => unknown, className = ""): HTMLButtonElement {
    const element = make("button", className, label);
    element.type = "button";
    element.addEventListener("click", action);
    return element;
}

/** Asks a question whose answers are `yes` and "Cancel". */
export function confirm(question: string, yes: string): Promise<boolean> {
    const dialog = byId("question", HTMLDialogElement);
    byId("question-text", HTMLElement).textContent = question;
    byId("question-yes", HTMLElement).textContent = yes;
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) => {
        dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
    });
}
