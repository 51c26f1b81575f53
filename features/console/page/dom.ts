/** What an element can hold. Text is always text, and what is false or absent is left out. */
export type Child = Node | string | false | null | undefined | readonly Child[];

type Attributes = Record<string, string | number | undefined>;

/** Characters that reorder or hide their neighbours could make one amount read as another, so they are spelled out. */
const spelledOut = (text: string) =>
  text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

function nodesOf(child: Child): (Node | string)[] {
  if (typeof child === "string") return [spelledOut(child)];
  if (child instanceof Node) return [child];
  return child ? child.flatMap(nodesOf) : [];
}

export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
  parent.replaceChildren(...nodesOf(children));
  return parent;
}

function dress<Made extends Element>(element: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

export const el = <Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Attributes, ...children: Child[]) =>
  dress(document.createElement(tag), attributes, children);

export const svg = (tag: keyof SVGElementTagNameMap, attributes: Attributes, ...children: Child[]) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Gives a way to draw into `parent` again and again. It draws only when the data has changed, and the keyboard then
 * stays on the element with the same `data-key`.
 */
export function painter(parent: Element) {
  let shown: string | undefined;
  return (data: unknown, draw: () => Child): void => {
    const next = JSON.stringify(data);
    if (next === shown) return;
    shown = next;

    const key = parent.querySelector<HTMLElement>(":focus")?.dataset.key;
    fill(parent, draw());
    if (key) parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  };
}
