// The words of the page's passages. The server gives each as its start and end in the passage, and then its box.
const boxOfWord = (word) => word.slice(2);
const textOf = (at, start, end) => Array.from(view.passages[at].text).slice(start, end).join("");

// The box of each line that these characters of a passage stand on.
function boxesOfMark([at, start = 0, end = Infinity]) {
  const all = view.words[at], words = all.filter((word) => word[0] < end && word[1] > start);
  if (words.length === all.length || !words.length) return boxesOf([at]);
  const lines = [];
  for (const [left, top, right, bottom] of words.map(boxOfWord)) {
    const line = lines.at(-1), middle = (top + bottom) / 2;
    if (!line || middle < line[1] || middle > line[3]) lines.push([left, top, right, bottom]);
    else line.splice(0, 4, Math.min(line[0], left), Math.min(line[1], top), Math.max(line[2], right), Math.max(line[3], bottom));
  }
  return lines;
}

// As in a browser, a word on the pointer's own line is nearer than one above or below it.
function nearestWord([x, y]) {
  const OTHER_LINE = 8, distance = ([left, top, right, bottom]) =>
    Math.max(left - x, x - right, 0) + OTHER_LINE * Math.max(top - y, y - bottom, 0);
  let best = null, least = Infinity;
  view.passages.forEach((passage, at) => {
    if (!passage.seen || distance(passage.box) >= least) return;
    for (const word of view.words[at].length ? view.words[at] : [[0, passage.text.length, ...passage.box]]) {
      const apart = distance(boxOfWord(word));
      if (apart < least) [best, least] = [{ at, start: word[0], end: word[1], box: boxOfWord(word) }, apart];
    }
  });
  return best;
}
