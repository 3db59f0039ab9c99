"use strict";
const DATA = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);

// Strings become text nodes, so a page's text is never read as markup.
function make(tag, className, ...children) {
  const el = document.createElement(tag);
  if (className) el.className = className;
  return fill(el, children.flat());
}

function fill(el, children) {
  el.replaceChildren();
  for (const child of children) if (child !== null && child !== undefined && child !== false) el.append(child);
  return el;
}

const tableRow = (cells, tag = "td") => make("tr", "", cells.map((cell) => make(tag, "", cell)));
const link = (text, href) => Object.assign(make("a", "", text), { href });

function meter(value) {
  if (value === null || value === undefined) return make("span");
  const bar = make("i");
  bar.style.width = `${100 * value}%`;
  return make("span", `meter ${value < 0.6 ? "low" : ""}`, make("span", "", bar), value.toFixed(2));
}
