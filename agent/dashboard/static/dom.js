// Names and texts come from strangers, so they reach the page only as text nodes.
export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** Leaves an unchanged text alone, so that a screen reader does not repeat it. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Options as [value, text]. The selection survives if it can, and an open menu is not rebuilt. */
export function setOptions(select, options) {
  if (
    JSON.stringify(options) === JSON.stringify([...select.options].map((option) => [option.value, option.textContent]))
  )
    return;
  const selected = select.value;
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  select.selectedIndex = Math.max(
    0,
    options.findIndex(([value]) => value === selected),
  );
}

export function bar(name, share) {
  const node = element("div", "bar", element("span", "", name), element("span", "", percent(share)));
  node.style.setProperty("--share", `${100 * share}%`);
  return node;
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export const capital = (text) => text.replace(/^./, (letter) => letter.toUpperCase());

export function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick });
}

export const suffixOf = (file) => file.name.toLowerCase().match(/\.[^.]*$/)?.[0];

/** Calls `open` with the files that are dropped anywhere on the page. */
export function onDrop(open) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open([...event.dataTransfer.files]);
    });
  }
}
