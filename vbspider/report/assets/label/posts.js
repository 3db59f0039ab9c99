// A row for each post, with its author and date. All three are drawn on the page under the post's number.
const PARTS = { author: "author", publication_date: "date" };

const assignHead = (part, post) => give({ do: "assign", part, post }, post === null ? null : `${PARTS[part]} of post ${post + 1}`);

function outline(boxes) {
  const edge = (pick, side) => boxes.reduce((most, box) => pick(most, box[side]), boxes[0][side]);
  return boxes.length ? [[edge(Math.min, 0), edge(Math.min, 1), edge(Math.max, 2), edge(Math.max, 3)]] : [];
}

function postRow(post, index) {
  const number = index + 1, names = [], marked = [];
  const heads = Object.entries(PARTS).map(([part, word]) => {
    const name = `${word} of post ${number}`, { value, marks } = post.heads[part];
    const cell = make("span", "head", button(state.post_keys[part], word, () => assignHead(part, index), `Take the ${name} from the selection`),
      valueBox(name, value, "none", { part, post: index }));
    names.push(name);
    marked.push({ ...markedRow(`post_${word}`, cell, marks), flag: "" });
    return cell;
  });
  const text = post.waiting ? make("span", "text bad", "Not saved yet. Mark this post's text, or use the button in the row of the post that it belongs to.") : make("span", "text value", post.text);
  const remove = button("", "✕", () => (refusals.clear(), change({ do: "remove", post: index })), "Remove this post");
  const row = make("div", "post edit", make("b", "", `${number}`), heads, remove, text);
  const flag = [number, ...Object.values(post.heads).map((head) => head.value)].filter(Boolean).join(" · ");
  marked.push({ name: "post", flag, row, boxes: outline(boxesOf(post.passages)), passages: post.passages });
  return { nodes: [row, ...names.map(refusalOf)], marked };
}
