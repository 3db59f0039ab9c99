// Boxes on the page's screenshot, and the rows that light them.
const HUES = { title: 350, name: 350, authors: 275, publication_date: 28, price: 28, regular_price: 55, content: 150,
  posts: 150, post: 150, post_author: 275, post_date: 28, comments: 195, abstract: 195, description: 195, availability: 275 };

let view, height, layers;

const hue = (name) => HUES[name] ?? [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
const area = ([left, top, right, bottom]) => (right - left) * (bottom - top);
const boxesOf = (passages) => passages.map((at) => view.passages[at]).filter((one) => one.seen).map((one) => one.box);

function placed(el, [left, top, right, bottom]) {
  Object.assign(el.style, {
    left: `${(100 * left) / view.width}%`, width: `${(100 * (right - left)) / view.width}%`,
    top: `${(100 * top) / height}%`, height: `${(100 * (bottom - top)) / height}%`,
  });
  return el;
}
const drawn = (box, className = "", ...children) => placed(make("div", `box ${className}`, children), box);
const tinted = (el, degrees) => (el.style.setProperty("--hue", degrees), el);
const light = (boxes) => fill(layers.light, boxes.map((box) => drawn(box)));

// A flag stands beside its box, or inside where the page ends there.
const flag = (name, box) => make("span", box[2] > view.width - 130 ? "flag inside" : "flag", name);

function scrollToBox(box) {
  if (!box || !area(box)) return;
  const top = (box[1] / height) * $("page").offsetHeight, { scrollTop, clientHeight } = $("scroller");
  if (top < scrollTop || top > scrollTop + clientHeight - 60) $("scroller").scrollTop = top - clientHeight / 4;
}

// Hovering the row lights its boxes, and a click brings them into view.
function linked(row, boxes) {
  row.addEventListener("mouseenter", () => light(boxes));
  row.addEventListener("mouseleave", () => light([]));
  row.addEventListener("click", () => scrollToBox(boxes[0]));
  return row;
}
