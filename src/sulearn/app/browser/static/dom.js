// Elements are built only here, and strings only ever become text, so no record can be markup.

export function el(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const hasProperties = rest[0]?.constructor === Object;
  const { key, style, ...properties } = hasProperties ? rest.shift() : {};
  Object.assign(element, properties);
  Object.assign(element.style, style);
  if (key) element.dataset.key = key;
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// Fill an element only if what it shows has changed, so that focus and scrolling stay.
export function redraw(element, shown, draw) {
  const mark = JSON.stringify(shown);
  if (element.mark === mark) return false;
  element.mark = mark;
  fill(element, draw());
  return true;
}

export function button(spec, label, key, onclick, more = {}) {
  const hint = key && el("kbd", key.toUpperCase());
  return el(`button${spec}`, { type: "button", key, onclick, ...more }, label, hint);
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const quoted = (text) => `“${text}”`;

// A click or a key that comes this soon after the screen changed was meant for what stood there before.
const SETTLING = 350; // milliseconds
let changedAt = 0;
let timer;

export function unsettle() {
  changedAt = performance.now();
  document.body.classList.add("settling");
  clearTimeout(timer);
  timer = setTimeout(() => document.body.classList.remove("settling"), SETTLING);
}

export const isTooSoon = (event) => event.detail > 1 || event.timeStamp < changedAt + SETTLING - 10;

// Leave out the sentences about a command's options, which a page can't give.
export const forThePage = (advice) => advice.split(/(?<=\.) /).filter((sentence) => !/ --\w/.test(sentence)).join(" ");
